"""The table of targets. An entry gives a target its pane, its download, its `-o` suffix and its flag."""

from mcp_notebook.errors import UsageError
from mcp_notebook.targets.openapi.target import OPENAPI
from mcp_notebook.targets.providers.table import PROVIDERS
from mcp_notebook.targets.providers.target import provider_target
from mcp_notebook.targets.python.target import PYTHON
from mcp_notebook.targets.target import Target
from mcp_notebook.targets.tool_list import SCHEMA
from mcp_notebook.targets.typescript.target import CLIENT, COMPACT, SDK, TYPESCRIPT
from mcp_notebook.text.phrases import either

TARGETS = {
    "schema": SCHEMA,
    "openapi": OPENAPI,
    "typescript": TYPESCRIPT,
    "client": CLIENT,
    "sdk": SDK,
    "compact": COMPACT,
    "python": PYTHON,
    **{name: provider_target(provider) for name, provider in PROVIDERS.items()},
}
LANGUAGES = {name: target for name, target in TARGETS.items() if not target.form_of}
FORMS = {name: target for name, target in TARGETS.items() if target.form_of}


def find_target(
    language: str | None = None,
    form: str | None = None,
    *,
    properties: str | None = None,
    file_name: str = "",
) -> Target:
    """The target that a user's choices mean. With no `language`, the file's suffix decides."""
    if language is not None and language not in LANGUAGES:
        raise UsageError(f"There are no types for {language!r}. The language is {either(LANGUAGES)}.")
    if properties not in ("camel", "wire", None):
        raise UsageError(f"properties is camel or wire, not {properties!r}.")
    language = language or _language_of(file_name)
    name = form or language or "typescript"
    target = TARGETS[name]
    if form and language not in (None, target.form_of):
        raise UsageError(f"The {form} form is {target.title}. Ask for it or for {language}, not for both.")
    if properties == "camel" and not target.has_camel_names:
        raise UsageError(f"The {name} output always has wire names. Leave out the choice of properties.")
    return target


def _language_of(file_name: str) -> str | None:
    """The longest suffix wins, as `.openapi.json` does over `.json`."""
    dotted = f".{file_name.lower()}"  # so that `openapi.json` counts too
    fitting = [name for name, target in LANGUAGES.items() if dotted.endswith(target.suffix)]
    return max(fitting, key=lambda name: len(LANGUAGES[name].suffix), default=None)
