"""A resource's URI template."""

from mcp_notebook.errors import UsageError
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.values import JsonObject


def template_variables(template: str) -> dict[str, bool]:
    """Each name, and whether it is required.

    `{id}` and `{+path}` would leave a hole. `{?query}` and `{/page}` take their separators with them.
    """
    from mcp.shared.uri_template import UriTemplate

    try:
        return {each.name: each.operator in ("", "+") for each in UriTemplate.parse(template).variables}
    except ValueError:
        return {}


def variables_in(uri: str, template: str) -> JsonObject | None:
    """What the template was filled in with to give this URI, if it can give it."""
    from mcp.shared.uri_template import UriTemplate

    return UriTemplate.parse(template).match(uri) if template_variables(template) else None


def expanded(uri: str, variables: JsonObject) -> str:
    from mcp.shared.uri_template import UriTemplate

    names = template_variables(uri)
    for name in variables:
        if name not in names:
            raise UsageError(f"{uri} has no variable {name}. {suggestion(name, names)}")
    given = {name: value for name, value in variables.items() if value is not None}
    if missing := [name for name, is_required in names.items() if is_required and name not in given]:
        raise UsageError(f"{uri} is a template. Give its variable, as in read(uri, {missing[0]}=…).")
    values = {k: list(map(str, v)) if isinstance(v, list) else str(v) for k, v in given.items()}
    return UriTemplate.parse(uri).expand(values) if names else uri
