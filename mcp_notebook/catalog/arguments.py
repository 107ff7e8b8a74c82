"""From the arguments that a caller wrote to the ones that a server receives."""

from functools import partial

from mcp_notebook.catalog.encodings import encoded
from mcp_notebook.catalog.passwords import is_password
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import ValidationIssue
from mcp_notebook.masking import add_secret, clip
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.conversion import plain_json
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.values import Json, JsonObject, ValuePath, brief


def prepare(
    tool: Tool, arguments: object, *, validate: bool, respell: bool
) -> tuple[JsonObject, list[ValidationIssue]]:
    """Plain JSON under wire names, or else as it was given, with every reason not to send it.

    With `respell`, camelCase and snake_case spellings of a listed name are accepted, and a validated call
    leaves out `None` for an optional name that cannot be null. What the schema calls a password is
    masked from now on.
    """
    issues: list[ValidationIssue] = []
    value = plain_json(arguments, issues, wanted=partial(_kinds_at, tool), special=partial(_encoded, tool))
    if issues and value is None:
        return {}, issues
    if not isinstance(value, dict):
        return {}, [ValidationIssue((), f"expected an object, got {brief(value)}")]
    if issues or tool.input is None:
        return value, issues
    value, schema = tool.masked_choices.as_served(value), tool.unmasked.input or tool.input
    wire = _NameCheck(issues, refuse=validate, respell=respell).walk(value, tool.arguments, ())
    if validate:
        # A misspelt name is one issue, not also a missing one.
        offered = {(f.path[:-1], f.message.partition("Did you mean ")[2]) for f in issues}
        found = schema.validation_issues(wire)
        issues += [
            _with_default(tool, f)
            for f in found
            if not (f.message == "is required" and (f.path[:-1], f"{f.path[-1]}?") in offered)
        ]
    return (value if issues else wire), issues


def _shape_at(tool: Tool, path: ValuePath) -> Shape:
    shape = tool.arguments
    for step in path:
        is_index = isinstance(step, int)
        shape = shape.at_index(int(step)) if is_index else shape.at_key(shape.spellings.get(str(step)))
    return shape


def _kinds_at(tool: Tool, path: ValuePath) -> frozenset[str]:
    return _shape_at(tool, path).kinds if path else frozenset({"object"})


def _encoded(tool: Tool, value: object, path: ValuePath) -> object:
    name = next((step for step in reversed(path) if isinstance(step, str)), "")
    return encoded(value, name, _shape_at(tool, path), _shape_at(tool, path[:-1]))


def _with_default(tool: Tool, issue: ValidationIssue) -> ValidationIssue:
    """A default is only an annotation, so a required argument must be given even if it has one."""
    annotations = _shape_at(tool, issue.path).annotations if issue.message == "is required" else {}
    if "default" not in annotations:
        return issue
    default = clip(repr(annotations["default"]), 100)
    return ValidationIssue(
        issue.path, f"is required, though the schema gives it the default {default}. Pass that"
    )


def _is_absent(value: Json, shape: Shape, name: str) -> bool:
    if value is not None or name not in shape.names:
        return False
    # By each variant, since `shape.at_key` also counts what only a `then` or a `not` says of the name.
    if any(v.at_key(name).nullable for v in shape.objects if name in v.names or v.is_open):
        return False
    return not all(name in variant.required for variant in shape.objects)


class _NameCheck:
    def __init__(self, issues: list[ValidationIssue], *, refuse: bool, respell: bool) -> None:
        self._issues = issues
        self._refuse = refuse
        self._respell = respell

    def walk(self, value: Json, shape: Shape, path: ValuePath) -> Json:
        if isinstance(value, str) and is_password(shape):
            add_secret(value, next((step for step in reversed(path) if isinstance(step, str)), ""))
        if not shape.has_parts:
            return value
        if isinstance(value, list):
            return [self.walk(item, shape.at_index(i), (*path, i)) for i, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        checked: JsonObject = {}
        for key, item in value.items():
            name = shape.spellings.get(key, str(key)) if self._respell else key
            if name != key and (name in value or name in checked):
                if not shape.is_open:
                    self._issues.append(ValidationIssue((*path, key), f"is {name} again. Give it once"))
                    continue
                name = key
            if self._refuse and name not in shape.names and not shape.is_open:
                what = "property" if path else "parameter"
                advice = suggestion(name, shape.names)
                self._issues.append(ValidationIssue((*path, key), f"no such {what}. {advice}"))
                continue
            if self._refuse and self._respell and _is_absent(item, shape, name):
                continue
            checked[name] = self.walk(item, shape.at_key(name), (*path, name))
        return checked
