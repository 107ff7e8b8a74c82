"""Holds back Python's garbage collector during work that makes many objects and little garbage.

Each collection walks the objects that are still in use. That takes a quarter of the time of typing a
long tool list, and a sixth of showing the first explorer.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

_NEW_OBJECTS_PER_COLLECTION = 500_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """The threshold is put back afterwards, unless the user's code has set another in the meantime."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _NEW_OBJECTS_PER_COLLECTION:  # turned off, or raised by a block around this one
        yield
        return
    try:
        gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
        yield
    finally:
        if gc.get_threshold()[0] == _NEW_OBJECTS_PER_COLLECTION:
            gc.set_threshold(usual[0])


def import_large(name: str) -> ModuleType:
    """Import a module that brings hundreds of others, without collecting along the way or right after."""
    if name in sys.modules:
        return import_module(name)  # which waits, if another thread is still importing it
    with collecting_rarely():
        module = import_module(name)
        # Modules stay for good, and these two calls move them to the oldest generation without a walk.
        # That is no use for work that repeats: its garbage would never count toward a full collection.
        if not gc.get_freeze_count():  # what the user has frozen must stay so
            gc.freeze()
            gc.unfreeze()
    return module
