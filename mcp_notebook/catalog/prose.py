"""Masks the prose, samples and choices in a tool's definition, and leaves its names and structure."""

from collections import Counter
from collections.abc import Iterator

from mcp_notebook import masking
from mcp_notebook.masking import Masker
from mcp_notebook.masking.json_strings import replace_strings
from mcp_notebook.schema import keywords
from mcp_notebook.text.values import Json

_CHOICES = frozenset({"enum", "const"})
_NAMING = frozenset({"name", *_CHOICES, "required", "dependentRequired", "x-mcp-header"})
_STRUCTURE = {
    *(*_NAMING, *keywords.IDENTIFIERS, *keywords.DYNAMIC_REFERENCES, "$schema", "$ref"),
    *("type", "format", "pattern", "discriminator", "contentEncoding", "contentMediaType"),
}
_SAMPLES = keywords.SAMPLES | {"_meta"}
_DEEPEST = 200  # no sound schema is deeper, so nothing below this is a name


def with_masked_prose(part: Json, masker: Masker | None = None, depth: int = 0) -> Json:
    """A copy of a definition, or of a part of one, masked for views unless another `masker` is given."""
    masker = masker or masking.current().views
    if depth > _DEEPEST:
        return masker.json(part)
    if not isinstance(part, dict | list):
        return masker.text(part) if isinstance(part, str) else part
    if isinstance(part, list):
        return [with_masked_prose(item, masker, depth + 1) for item in part]
    masked = {}
    for keyword, value in part.items():
        if keyword in keywords.SUBSCHEMAS_BY_NAME and isinstance(value, dict):
            masked[keyword] = {name: with_masked_prose(sub, masker, depth + 2) for name, sub in value.items()}
        elif keyword in _CHOICES:
            masked[keyword] = masker.json(value, "name")
        elif keyword in _STRUCTURE:
            masked[keyword] = value
        elif keyword in _SAMPLES:
            masked[keyword] = masker.json(value)
        else:
            masked[keyword] = with_masked_prose(value, masker, depth + 1)
    return masked


class MaskedChoices:
    """The choices that hold a secret. A form, a script or a model sees only the masked ones."""

    def __init__(self, masked: Json, served: Json) -> None:
        pairs = set() if masked is served else set(zip(names_in(masked), names_in(served), strict=False))
        self._pairs = [(shown, choice) for shown, choice in pairs if shown != choice]

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def as_served(self, value: Json) -> Json:
        """With the server's own choice for each masked one. Two that look alike stay, and fail validation."""
        if not self._pairs:
            return value
        counts = Counter(shown for shown, _ in self._pairs)
        served = {shown: choice for shown, choice in self._pairs if counts[shown] == 1}
        return replace_strings(value, served, {})


def names_in(definition: Json) -> Iterator[str]:
    """The tool's own name, and those of its properties, definitions and choices."""
    waiting = [definition]
    for part in waiting:
        if isinstance(part, list):
            waiting += part
        for keyword, value in part.items() if isinstance(part, dict) else ():
            if keyword in keywords.SUBSCHEMAS_BY_NAME and isinstance(value, dict):
                yield from value
                waiting += value.values()
            elif keyword in _NAMING:
                listed = value if isinstance(value, list) else [value]
                yield from (name for name in listed if isinstance(name, str))
            elif keyword not in _SAMPLES:
                waiting.append(value)
