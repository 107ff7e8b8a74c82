"""What a call returns."""

import contextlib
import json
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from mcp_notebook.display.replies import reply_view
from mcp_notebook.errors import UnknownName
from mcp_notebook.results.dataframe import data_frame as data_frame
from mcp_notebook.results.dataframe import frame_of
from mcp_notebook.results.reply import Data, Reply, key_in, spelt_key
from mcp_notebook.results.rows import table_of
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.conversion import Convertible
from mcp_notebook.text.values import Json, JsonObject


@dataclass(frozen=True, eq=False, repr=False)
class Result(Reply[Data], Convertible):
    """A tool's answer: `.value`, `.data`, `.text`, `.content`, `.raw`, `result["key"]` and `.to_frame()`."""

    _output: Schema | None = None
    """The tool's output schema, from which a frame takes its columns."""

    def __post_init__(self) -> None:
        # pandas goes by `isinstance(…, Mapping)`, which must hold for an object and for nothing else.
        if type(self) in (Result, ObjectResult):
            object.__setattr__(self, "__class__", Result if self._fields is None else ObjectResult)

    @property
    def _shape(self) -> Shape | None:
        return self._output.shape if self._output else None

    @property
    def _fields(self) -> JsonObject | None:
        """What `dict()` gives. A wrapper stays if the value has its key too, since `[key]` finds it first."""
        value, data = self.value, self.data
        if not isinstance(data, dict):
            return value if isinstance(value, dict) else None
        return value if isinstance(value, dict) and value.keys().isdisjoint(data) else data

    def _object(self) -> JsonObject:
        if (fields := self._fields) is None:
            raise UnknownName("The result is not an object, so it has no keys. See .value or .text.")
        return fields

    def __getitem__(self, key: str | int | slice) -> Any:
        """A part of `.value`. A key may be spelt as on the wire, in camelCase or in snake_case."""
        if not isinstance(key, str):
            return self.value[key]
        data: Json = self.data
        if isinstance(data, dict) and (name := spelt_key(data, key)) is not None:
            return data[name]
        return self.value[key_in(self.value, key)]

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self[key]
        except UnknownName:
            return default

    # These three are properties, so that `dict()` and pandas do not find them on a list.

    @property
    def keys(self) -> Callable[[], KeysView[str]]:
        return self._object().keys

    @property
    def values(self) -> Callable[[], ValuesView[Any]]:
        return self._object().values

    @property
    def items(self) -> Callable[[], ItemsView[str, Any]]:
        return self._object().items

    def __iter__(self) -> Iterator[Any]:
        data: Json = self.data
        yield from data

    def __len__(self) -> int:
        sized: Json = self.value if isinstance(self.value, dict | list | str) else self.data
        return len(sized)

    def __bool__(self) -> bool:
        """The call succeeded, however empty its answer."""
        return True

    def __contains__(self, key: object) -> bool:
        def holds(value: Json) -> bool:
            if isinstance(value, dict):
                return isinstance(key, str) and spelt_key(value, key) is not None
            return key in value

        with contextlib.suppress(TypeError):
            if self.value is not self.data and holds(self.value):
                return True
        return holds(self.data)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Reply):
            return other is self or bool(self.value == other.value and _media(self) == _media(other))
        return (self.value == other) is True or (self.data == other) is True

    def __hash__(self) -> int:
        """By identity, since the value can be changed."""
        return object.__hash__(self)

    def __reduce__(self) -> tuple[object, ...]:
        schema = self._output and json.dumps(self._output.document)
        return _unpickled, (self.raw, self.warnings, self.replayed, schema)

    def to_frame(self, key: str | None = None, *, flatten: bool = False, dtypes: bool = False) -> Any:
        """A DataFrame of the records in `.value`, or of `.value` as one row. `key` chooses among its lists.

        `flatten` gives a column such as `user.login` for each field of a nested object. `dtypes` takes
        dates, and integers and booleans that may be missing, from the output schema.
        """
        return frame_of(table_of(self, self._shape, key), flatten=flatten, dtypes=dtypes)

    def __repr__(self) -> str:
        return repr(reply_view(self))

    def _repr_html_(self) -> str:
        return reply_view(self)._repr_html_()

    def _ipython_key_completions_(self) -> list[str]:
        return list(self._fields or ())

    def _as_json(self) -> Json:
        return self.value


@Mapping.register
class ObjectResult(Result[Data]):
    """A result that is an object."""

    if not TYPE_CHECKING:  # or a checker would pass any attribute

        def __getattr__(self, name: str) -> Any:
            if not name.startswith("_") and spelt_key(self._fields, name) is not None:
                raise UnknownName(f"A result's keys go in brackets: result[{name!r}].")
            return object.__getattribute__(self, name)


def _unpickled(raw: JsonObject, warnings: tuple[str, ...], replayed: bool, schema: str | None) -> Result:
    return Result(raw, warnings, replayed, _schema_in(schema) if schema else None)


@lru_cache(maxsize=16)
def _schema_in(text: str) -> Schema:
    return Schema(json.loads(text))


def _media(reply: Reply) -> list[JsonObject]:
    return [block for block in reply.content if block.get("type") != "text"]
