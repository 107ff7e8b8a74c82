"""`tool.adapt`: a new tool that calls another, with other words or fewer parameters."""

import copy
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mcp_notebook import masking
from mcp_notebook.api.toolboxes import serve, served_tool
from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.tool import SOURCE_KEY, Tool
from mcp_notebook.client.request_context import NOBODY, CallHandler
from mcp_notebook.errors import InvalidArguments, SchemaError, UnknownName, UsageError
from mcp_notebook.session.calls import DEFAULT_OPTIONS, CallOptions
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.sources.local.parameters import edited_schema
from mcp_notebook.sources.local.toolbox import ServedTool
from mcp_notebook.text.names import snake, suggestion
from mcp_notebook.text.values import JsonObject
from mcp_notebook.text.words import listed

_KEPT_FIELDS = {"title": str, "description": str, "annotations": dict, "_meta": dict}
_PASSED_ON = ("timeout", "validate", "parse", "failed", "on_question", "meta", "task", "turn")


@dataclass(frozen=True, slots=True)
class _Terms:
    """What an adapted tool does to a call. Its wording is no part of this."""

    origin: tuple[str, str]
    """The server and the tool that it was made from."""
    fixed: JsonObject
    closed: frozenset[str]
    """The fixed and the hidden parameters, in snake_case."""
    listed: frozenset[str] = field(compare=False)

    def completed(self, arguments: JsonObject) -> JsonObject:
        # Checked here too, since a caller can skip validation and a schema can allow any key.
        for name in arguments:
            if name not in self.listed and snake(name) in self.closed:
                raise InvalidArguments(f"{name} cannot be given to this tool.")
        return arguments | copy.deepcopy(self.fixed)


@dataclass(slots=True)
class _Forward:
    """Calls the original directly, so that options, questions and errors need no protocol to carry them."""

    session: Session
    origin: tuple[str, str]
    terms: _Terms
    options: CallOptions
    """Those set before `adapt`."""
    adapted: object
    """The original's `_state` at that time."""

    def require_unchanged(self) -> None:
        if _state(self.session, self.origin) != self.adapted:
            raise UnknownName(f"{'.'.join(self.origin)} has changed since it was adapted. Adapt it again.")

    async def call(self, arguments: JsonObject, handler: CallHandler, options: CallOptions) -> Result:
        self.require_unchanged()
        server = self.session.find(self.origin[0])
        tool, inner = server.catalog.find(self.origin[1]), _overlaid(self.options, options, _PASSED_ON)
        return await self.session.call(server, tool, self.terms.completed(arguments), handler, inner)

    async def run(self, arguments: JsonObject) -> JsonObject:
        return (await self.call(arguments, NOBODY, DEFAULT_OPTIONS)).raw


@dataclass(frozen=True, slots=True)
class _Adapter:
    """What the in-process server runs."""

    terms: _Terms
    inner: _Forward | Callable[[JsonObject], Awaitable[JsonObject]]
    """A function only if the tool took the place of the notebook's own."""

    async def __call__(self, arguments: JsonObject) -> JsonObject:
        if isinstance(self.inner, _Forward):
            return await self.inner.run(arguments)
        return await self.inner(self.terms.completed(arguments))


def terms_of(session: Session, server: str, name: str) -> _Terms | None:
    served = served_tool(session, server, name)
    return served.run.terms if served and isinstance(served.run, _Adapter) else None


def require_terms(session: Session, server: str, name: str, terms: object) -> None:
    """For the handle that `adapt` returned, which must never send what a later `adapt` fixed."""
    if terms_of(session, server, name) != terms:
        raise UnknownName(
            f"{server}.{name} was replaced, and now fixes or hides other arguments. "
            "To keep both versions, give each its own name= in adapt."
        )


def _state(session: Session, place: tuple[str, str]) -> object:
    tool = session.find(place[0]).catalog.find(place[1])
    parts = [
        tool.served.get(key) for key in ("title", "description", "annotations", "inputSchema", "outputSchema")
    ]
    return parts, terms_of(session, *place)


def _overlaid(below: CallOptions, above: CallOptions, names: Sequence[str]) -> CallOptions:
    chosen = {
        name: value for name in names if (value := getattr(above, name)) != getattr(DEFAULT_OPTIONS, name)
    }
    return replace(below, **chosen)


def adapt(
    session: Session,
    source: Server,
    tool: Tool,
    options: CallOptions,
    *,
    server: str,
    name: str | None,
    description: str | None,
    fixed: Mapping[str, Any] | None,
    hide: str | Sequence[str],
    describe: Mapping[str, str] | None,
) -> str:
    """Serve the new tool, and return its name."""
    name = tool.name if name is None else name
    if not (isinstance(fixed, Mapping | None) and isinstance(describe, Mapping | None)):
        raise UsageError('fixed and describe are dicts by parameter, as in fixed={"owner": "me"}.')
    texts = [server, name, "" if description is None else description, *(describe or {}).values()]
    if not (all(isinstance(text, str) for text in texts) and name and name.isprintable()):
        raise UsageError("The server, the name and each description are strings, and a name is not empty.")
    if (schema := tool.unmasked.input) is None or not isinstance(schema.document, dict):
        raise SchemaError(f"{tool.name} cannot be adapted, as its schema is unsound.", tool.problems)
    values = _fixed_values(tool, fixed or {})
    if (earlier := terms_of(session, source.name, tool.name)) is not None:
        earlier.completed(values)  # what is fixed already cannot be fixed anew
    removed = {*values, *_hidden(tool, listed(hide), values)}
    described = {_parameter(tool, key): text for key, text in (describe or {}).items()}
    if unseen := described.keys() & removed:
        raise UsageError(f"{min(unseen)} is fixed or hidden, so nobody would see its description.")
    document = edited_schema(schema.document, removed, described) if removed or described else schema.document
    definition = _definition(tool, document) | {"name": name}
    definition |= {} if description is None else {"description": description}
    if fault := _protocol_fault(definition):
        raise SchemaError(f"{tool.name} cannot be adapted, as its definition breaks the protocol at {fault}.")
    remaining = frozenset(tool.arguments.names.keys() - removed)
    terms = _Terms((source.name, tool.name), values, frozenset(map(snake, removed)), remaining)
    adapter = _adapter(session, terms, options, (server, name))
    forward = adapter.inner if isinstance(adapter.inner, _Forward) else None
    serve(session, server, "functions", [ServedTool(definition, adapter)], forward)
    return name


def _parameter(tool: Tool, name: str, *, may_be_unlisted: bool = False) -> str:
    shape = tool.arguments
    if name not in shape.spellings and not (may_be_unlisted and shape.is_open):
        raise UnknownName(f"{tool.name} has no parameter {name}. {suggestion(str(name), shape.names)}")
    return shape.spellings.get(name, name)


def _fixed_values(tool: Tool, fixed: Mapping[str, Any]) -> JsonObject:
    given = {_parameter(tool, name, may_be_unlisted=True): value for name, value in fixed.items()}
    for name, value in given.items():
        if isinstance(value, str):
            masking.note_value(name, value)
    values, issues = prepare(tool, given, validate=False, respell=True)
    if not issues:
        _, issues = prepare(tool, values, validate=True, respell=False)
        issues = [issue for issue in issues if issue.path and issue.path[0] in values]
    if issues:
        raise InvalidArguments(f"{tool.name} was not adapted, as a fixed value does not fit.", issues)
    return values


def _hidden(tool: Tool, names: Sequence[str], fixed: JsonObject) -> list[str]:
    hidden = [_parameter(tool, name) for name in names]
    for each in tool.parameters:
        if each.required and each.name in hidden and each.name not in fixed:
            raise UsageError(f"{each.name} is required, so it cannot be hidden. Give it a value in fixed=.")
    return hidden


def _definition(tool: Tool, schema: JsonObject) -> JsonObject:
    kept = {
        key: tool.served[key] for key, kind in _KEPT_FIELDS.items() if isinstance(tool.served.get(key), kind)
    }
    if (output := tool.unmasked.output) and isinstance(output.document, dict):
        kept["outputSchema"] = output.document
    definition = copy.deepcopy(kept | {"inputSchema": schema | {"type": "object"}})
    definition.get("_meta", {}).pop(SOURCE_KEY, None)
    return definition


def _protocol_fault(definition: JsonObject) -> str | None:
    """Our client takes more than the SDK's server can send. One such tool would break its whole list."""
    import mcp_types
    import pydantic

    try:
        mcp_types.Tool.model_validate(definition)
    except pydantic.ValidationError as error:
        return ".".join(map(str, error.errors()[0]["loc"][:2]))
    return None


def _adapter(session: Session, terms: _Terms, options: CallOptions, place: tuple[str, str]) -> _Adapter:
    """It replaces only the tool that it is made from, or another adaptation of that."""
    replaced = served_tool(session, *place)
    earlier = replaced.run if replaced and isinstance(replaced.run, _Adapter) else None
    if replaced and place == terms.origin:  # by its name, it would call itself
        return _added_to(earlier, terms, options) if earlier else _Adapter(terms, replaced.run)
    behind = (
        forward.origin for forward, _ in session.origins(session.find(terms.origin[0]), terms.origin[1])
    )
    if place in behind or (replaced and not (earlier and earlier.terms.origin == terms.origin)):
        raise UsageError(f"{'.'.join(place)} is already another tool. Choose another name= or server=.")
    options = replace(options, respell=False, is_forwarded=True)
    return _Adapter(terms, _Forward(session, terms.origin, terms, options, _state(session, terms.origin)))


def _added_to(earlier: _Adapter, terms: _Terms, options: CallOptions) -> _Adapter:
    before, inner = earlier.terms, earlier.inner
    terms = _Terms(before.origin, terms.fixed | before.fixed, terms.closed | before.closed, terms.listed)
    if isinstance(inner, _Forward):
        inner = replace(inner, terms=terms, options=_overlaid(inner.options, options, (*_PASSED_ON, "rate")))
    return _Adapter(terms, inner)
