"""What a call returns."""

import json
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic

from mcp_notebook.catalog.apps import AppCall
from mcp_notebook.display.html import View, joined, remark
from mcp_notebook.display.replies import reply_view
from mcp_notebook.errors import UnknownName
from mcp_notebook.results.dataframe import frame_of, warn
from mcp_notebook.results.decoding import text_of
from mcp_notebook.results.parsers import Parser
from mcp_notebook.results.paths import dotted, key_in, keys_of, spelt_key
from mcp_notebook.results.reply import Data, Keys, Reply, Value
from mcp_notebook.results.rows import rival_of
from mcp_notebook.results.tables import missing_rows, rows_path, table_at
from mcp_notebook.schema.schema import Schema
from mcp_notebook.text.conversion import Convertible
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import Json, JsonObject


class Result(Reply[Data, Value], Convertible, Generic[Data, Value, Keys]):
    """A tool's answer. `[…]`, `len`, a loop, `in` and `==` all see its `.value`."""

    _is_page = False
    """Whether `pages` fetched it, so that more rows are no surprise."""
    _app_call: AppCall | None = None
    _app_widget: Any = None

    def __init__(
        self,
        raw: JsonObject,
        warnings: tuple[str, ...] = (),
        replayed: bool = False,
        output: Schema | None = None,
        parser: Parser | None = None,
    ) -> None:
        super().__init__(raw, warnings, replayed, output, parser)
        self._settle_class()

    def _settle_class(self) -> None:
        """pandas goes by `isinstance(…, Mapping)`, which must hold for an object and for nothing else."""
        if type(self) in (Result, ObjectResult):
            self.__class__ = ObjectResult if isinstance(self.value, dict) else Result

    def _as_json(self) -> Json:
        return self.value

    def _object(self) -> JsonObject:
        if not isinstance(self.value, dict):
            raise UnknownName("The result is not an object, so it has no keys. See .value or .text.")
        return self.value

    def _item(self, key: str | int | slice) -> Any:
        """A key may be spelt as on the wire, in camelCase or in snake_case."""
        value = self._as_json()
        if not isinstance(key, str):
            return value[key]
        if key == self._decoded.wrapper and spelt_key(value, key) is None:
            raise UnknownName(f"The result is already out of its wrapper. Use .value, or .data[{key!r}].")
        return value[key_in(value, key)]

    if TYPE_CHECKING:  # a TypedDict's keys cannot be named generically, so a generated module lists them

        @property
        def __getitem__(self) -> Keys: ...

    else:
        __getitem__ = _item

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self._item(key)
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
        yield from self._as_json()

    def __len__(self) -> int:
        return len(self._as_json())

    def __bool__(self) -> bool:
        """The call succeeded, however empty its answer."""
        return True

    def __contains__(self, key: object) -> bool:
        value = self._as_json()
        return key in value or (isinstance(key, str) and spelt_key(value, key) is not None)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Reply):
            return other is self or (self == other.value and _media(self) == _media(other))
        return (self.value == other) is True

    def __hash__(self) -> int:
        """By identity, since the value can be changed."""
        return object.__hash__(self)

    def __reduce__(self) -> tuple[object, ...]:
        """A parser may be a lambda, so what it made is kept in its place."""
        schema = self._output and json.dumps(self._output.document)
        parsed = {"_decoded": self._decoded} if self._decoded.source == "parser" else None
        return _unpickled, (self.raw, self.warnings, self.replayed, schema), parsed

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._settle_class()

    def to_frame(
        self, key: str | None = None, *, header: bool = False, flatten: bool = False, dtypes: bool = False
    ) -> Any:
        """A DataFrame of the rows in `.value`. `key` says where they are, and may be a dotted path.

        `header` takes the first row of a list of lists as the names. `flatten` gives a column such as
        `user.login` for each field of a nested object. `dtypes` converts each column to the type that the
        result or the output schema declares.
        """
        table = table_at(self, rows_path(self, key, is_page=self._is_page), bool(header))
        if not self._is_page and (missing := missing_rows(self, table)):
            warn(f"The frame may lack rows: it has {len(table.rows):,}, and {missing}.", 2)
        if not (key or table.rows) and (rival := rival_of(self.value, table.path)):
            warn(f"The frame is of {dotted(table.path)}, which is empty. to_frame({rival!r}) has rows.", 2)
        return frame_of(table, flatten=flatten, dtypes=dtypes)

    @property
    def app(self) -> Any:
        """The tool's MCP App, as a widget. The server's script runs when it is displayed."""
        if self._app_widget is None:
            # Widgets stand above the session, so the package hands this one down.
            self._app_widget = import_module("mcp_notebook")._app_widget(self)
        return self._app_widget

    def _view(self) -> View:
        if self._app_call is None:
            return reply_view(self)
        first = "" if self._app_call.is_declared else f" once you connect with {option('apps', True)}"
        return joined([reply_view(self), remark(f"This tool has an app, which .app shows{first}.")])

    def __repr__(self) -> str:
        return repr(self._view())

    def _repr_html_(self) -> str:
        return self._view()._repr_html_()

    def _ipython_key_completions_(self) -> list[str]:
        return keys_of(self.value)


@Mapping.register
class ObjectResult(Result[Data, Value, Keys]):
    """A result that is an object."""

    if not TYPE_CHECKING:  # or a checker would pass any attribute

        def __getattr__(self, name: str) -> Any:
            if not name.startswith("_") and spelt_key(self.value, name) is not None:
                raise UnknownName(f"A result's keys go in brackets: result[{name!r}].")
            return object.__getattribute__(self, name)


def app_call_of(result: Result) -> AppCall:
    if result._app_call is None:
        raise UnknownName(
            f"This result has no app. Some servers name theirs only if connected with {option('apps', True)}."
        )
    return result._app_call


def _unpickled(raw: JsonObject, warnings: tuple[str, ...], replayed: bool, schema: str | None) -> Result:
    return Result(raw, warnings, replayed, _schema_in(schema) if schema else None)


@lru_cache(maxsize=16)
def _schema_in(text: str) -> Schema:
    return Schema(json.loads(text))


def _media(reply: Reply) -> list[JsonObject]:
    return [block for block in reply.content if text_of(block) is None]
