"""The order in which a notebook asked for its answers, which is the order in which replay gives them."""

import itertools
from typing import NamedTuple

_batches = itertools.count(1)


class Turn(NamedTuple):
    """Every try of one row has the same turn. A single call is a batch of one row."""

    batch: int
    row: int = 0


def next_turn() -> Turn:
    return Turn(next(_batches))
