"""The kinds of repair, with the sentence that the explorer and the manual show for each."""

from typing import NamedTuple

from mcp_notebook.targets.providers.decoding import OMIT


class Change(NamedTuple):
    rule: str
    sentence: str
    is_loss: bool = False
    """Whether the provider no longer enforces the constraint. The call is still checked."""


# `{0}` takes what the rule found.
CHANGES = {
    change.rule: change
    for change in (
        Change(
            "closed", "Only the listed keys may be given, so the object says `additionalProperties: false`."
        ),
        Change("optional", "It must be given, so null stands for leaving it out, and is dropped again."),
        Change(
            "optional-nullable",
            f'It must be given, and null is one of its values, so "{OMIT}" leaves it out.',
        ),
        Change("renamed", "The provider does not take this name, so the model calls it `{0}`."),
        Change("inlined", "The definition `{0}` is written out in its place."),
        Change("default", "The default moves into the description."),
        Change("limit", "`{0}` cannot be expressed, so it moves into the description.", True),
        Change(
            "tuple", "Each item may have the type of any position. The description gives the order.", True
        ),
        Change("merged", "The choices become one, and the description says what goes together.", True),
        Change("json-text", "It travels as JSON text, since {0}.", True),
        Change("other-properties", "Keys that are not listed travel as JSON text, in `{0}`.", True),
        Change("unspecified", "It is left without a type, since {0}.", True),
    )
}


def change(rule: str, *found: object) -> Change:
    return CHANGES[rule]._replace(sentence=CHANGES[rule].sentence.format(*found))
