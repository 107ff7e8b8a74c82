"""A typed Python function as a tool."""

import inspect
import json
import textwrap
import types
import typing
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import docstring_parser
import pydantic
from pydantic.fields import FieldInfo

from mcp_notebook.catalog.tool import SOURCE_KEY
from mcp_notebook.client.waiting import KERNEL
from mcp_notebook.errors import SchemaError, ValidationIssue
from mcp_notebook.results.reply import Reply, text_block
from mcp_notebook.sources.local.annotations import UNSUPPORTED, adapter_for, schema_of
from mcp_notebook.sources.local.toolbox import ServedTool, ToolFailure
from mcp_notebook.text.conversion import is_table, plain_json, rows_of
from mcp_notebook.text.values import Json, JsonObject

_EMPTY = inspect.Parameter.empty


class FunctionTool:
    def __init__(self, function: Callable[..., Any], input_schema: JsonObject | None = None) -> None:
        self._function = function
        self._name = getattr(function, "__name__", type(function).__name__)
        self._docstring = docstring_parser.parse(inspect.getdoc(function) or "")
        self._signature = inspect.signature(function)
        self._has_own_schema = input_schema is not None
        if self._has_own_schema and not (
            isinstance(input_schema, dict) and input_schema.get("type") == "object"
        ):
            raise SchemaError(f'The input_schema of {self._name} must have "type": "object".')
        self._parameters: list[inspect.Parameter] = []
        self._arguments = self._arguments_model()
        self._input_schema = input_schema or schema_of(adapter_for(self._arguments), "validation")
        returns = self._signature.return_annotation
        is_described = returns not in (_EMPTY, None, "None", Any, Reply)
        self._returns = self._resolved("return value", returns, "serialization")[1] if is_described else None

    def served(
        self, name: str | None = None, annotations: JsonObject | None = None, *, on_kernel: bool = True
    ) -> ServedTool:
        parts = (self._docstring.short_description, self._docstring.long_description)
        gap = "\n\n" if self._docstring.blank_after_short_description else "\n"
        definition = {
            "name": name or self._name,
            "description": gap.join(filter(None, parts)),
            "inputSchema": self._input_schema,
            "outputSchema": schema_of(self._returns, "serialization") if self._returns else None,
            "annotations": annotations,
            "_meta": self._source() if on_kernel else None,
        }
        definition = {key: value for key, value in definition.items() if value not in (None, "")}
        return ServedTool(definition, partial(self._run, on_kernel=on_kernel))

    def _source(self) -> JsonObject | None:
        try:
            return {SOURCE_KEY: textwrap.dedent(inspect.getsource(self._function))}
        except (OSError, TypeError):
            return None

    def _resolved(self, what: str, annotation: Any, mode: Any) -> tuple[Any, pydantic.TypeAdapter[Any]]:
        """The annotation with any quoted names resolved, and its adapter."""
        holder = types.SimpleNamespace(__annotations__={"value": annotation})
        scope = getattr(inspect.unwrap(self._function), "__globals__", {})
        try:
            resolved = typing.get_type_hints(holder, scope, include_extras=True)["value"]
            adapter = adapter_for(resolved)
            schema_of(adapter, mode)
        except UNSUPPORTED as error:
            cause = f" ({error})" if isinstance(error, NameError) else ""
            raise SchemaError(
                f"{self._name} cannot be a tool: its {what} is annotated "
                f"{inspect.formatannotation(annotation)}, which has no JSON Schema{cause}. "
                "Use a JSON type, an enum, a dataclass, a TypedDict or a pydantic model."
            ) from error
        return resolved, adapter

    def _arguments_model(self) -> type[pydantic.BaseModel]:
        fields: dict[str, Any] = {}
        takes_more = False
        for parameter in self._signature.parameters.values():
            if parameter.kind is parameter.VAR_POSITIONAL:
                raise SchemaError(
                    f"{self._name} cannot be a tool: *{parameter.name} has no names. Take a list."
                )
            if parameter.kind is parameter.VAR_KEYWORD:
                takes_more = True
            else:
                # Numbered, since a parameter may be called `json`, `schema` or `_id`, and a field may not.
                fields[f"field_{len(fields)}"] = self._field(parameter)
                self._parameters.append(parameter)
        extra: Any = "allow" if takes_more else "ignore" if self._has_own_schema else "forbid"
        return pydantic.create_model("Arguments", __config__=pydantic.ConfigDict(extra=extra), **fields)

    def _field(self, parameter: inspect.Parameter) -> Any:
        annotation: Any = Any
        try:
            if parameter.annotation is not _EMPTY:
                what = f"parameter {parameter.name}"
                annotation, _ = self._resolved(what, parameter.annotation, "validation")
        except SchemaError:
            if not self._has_own_schema:
                raise
        bare, *metadata = (
            typing.get_args(annotation) if typing.get_origin(annotation) is Annotated else [annotation]
        )
        documented = (p.description for p in self._docstring.params if p.arg_name == parameter.name)
        description = next((item for item in metadata if isinstance(item, str)), next(documented, None))
        inferred: dict[str, Any] = {"alias": parameter.name}
        if description:
            inferred["description"] = description
        if _is_nullable(bare):
            inferred["default"] = None
        declared = [parameter.default] if isinstance(parameter.default, FieldInfo) else []
        if any(getattr(item, "default_factory", None) for item in (*metadata, *declared)):
            inferred.pop("default", None)
        annotate: Any = Annotated
        # The inferred Field comes first, so that the author's own Field overrides it.
        annotated = annotate[bare, pydantic.Field(**inferred), *metadata, *declared]
        return annotated if declared or parameter.default is _EMPTY else (annotated, parameter.default)

    async def _run(self, arguments: JsonObject, *, on_kernel: bool) -> JsonObject:
        function = self._function

        def start() -> Any:
            return self._bound(arguments)()

        async def finish(awaitable: Any) -> JsonObject:
            return self._raw_result(await awaitable)

        def run_plain() -> Any:
            value = start()
            return value if inspect.isawaitable(value) else self._raw_result(value)

        async def run_async() -> JsonObject:
            return await finish(start())

        if inspect.iscoroutinefunction(function):
            return await (KERNEL.run_coroutine(run_async) if on_kernel else run_async())
        outcome = await KERNEL.run(run_plain) if on_kernel else run_plain()
        # A plain wrapper around an `async def` gives a coroutine only once it is called.
        if inspect.isawaitable(outcome):
            return await KERNEL.run_coroutine(lambda: finish(outcome))
        return dict(outcome)

    def _bound(self, arguments: JsonObject) -> Callable[[], Any]:
        try:
            model = self._arguments.model_validate_json(json.dumps(arguments))
        except pydantic.ValidationError as error:
            issues = (ValidationIssue(tuple(each["loc"]), each["msg"]) for each in error.errors())
            raise ToolFailure("; ".join(map(str, issues))) from error
        positional, named = [], dict(model.model_extra or {})
        for field, parameter in zip(type(model).model_fields, self._parameters, strict=True):
            is_plain_default = parameter.default is not _EMPTY and not isinstance(
                parameter.default, FieldInfo
            )
            is_omitted = is_plain_default and field not in model.model_fields_set
            value = parameter.default if is_omitted else getattr(model, field)
            if parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(value)
            else:
                named[parameter.name] = value
        return partial(self._function, *positional, **named)

    def _raw_result(self, value: Any) -> JsonObject:
        if isinstance(value, Reply):
            return value.raw
        if self._returns:
            value = self._returns.dump_python(value, by_alias=True, warnings=False)
        elif value is None or isinstance(value, str):
            return {"content": [] if value is None else [text_block(value)]}
        elif isinstance(value, pydantic.BaseModel):
            value = value.model_dump(by_alias=True)  # includes its computed fields
        elif is_table(value):
            value = rows_of(value, self._name)
        issues: list[ValidationIssue] = []
        data = plain_json(value, issues, ("result",))
        if issues:
            raise ToolFailure(f"{self._name} ran, but {issues[0]}")
        return structured(data)


def _is_nullable(annotation: Any) -> bool:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return type(None) in (typing.get_args(annotation) if is_union else [annotation])


def structured(data: Json, text: str | None = None) -> JsonObject:
    if text is None:
        text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return {"content": [text_block(text)], "structuredContent": data}
