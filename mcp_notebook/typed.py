"""What a module from `types --language python` imports. Such modules are kept, so these names stay."""

from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, Self, TypeAlias, TypeVar

from mcp_notebook.api.default import tools
from mcp_notebook.results.parsers import Parser
from mcp_notebook.results.reply import Data, Keys, Value
from mcp_notebook.session.answering import OnQuestion
from mcp_notebook.session.batch import Batch
from mcp_notebook.session.pages import Pages
from mcp_notebook.session.result import Result
from mcp_notebook.session.tasks import Task

__all__ = ["Answer", "Batch", "Namespace", "Pages", "Pending", "Result", "Rows", "Task", "Tool", "live"]

Answer = TypeVar("Answer", covariant=True)
"""What a call gives: a `Result`, or from `.aio` a `Pending` one."""
Pending: TypeAlias = Coroutine[Any, Any, Result[Data, Value, Keys]]

live: Any = tools


class _Frame(Protocol):
    @property
    def columns(self) -> Any: ...


Rows: TypeAlias = Iterable[Mapping[str, Any]] | _Frame


class Tool(Protocol):
    """What every tool has, whatever its parameters."""

    def options(
        self,
        *,
        timeout: float | None = None,
        validate: bool | None = None,
        respell: bool | None = None,
        parse: Parser | None = None,
        failed: Callable[[Result], object] | None = None,
        rate: float | None = None,
        on_question: OnQuestion | None = None,
        meta: Mapping[str, Any] | None = None,
        cursor: tuple[str, str | None] | None = None,
    ) -> Self: ...
    def adapt(
        self,
        server: str = "local",
        name: str | None = None,
        description: str | None = None,
        fixed: Mapping[str, Any] | None = None,
        hide: str | Sequence[str] = (),
        describe: Mapping[str, str] | None = None,
    ) -> Any: ...
    def example(self) -> Any: ...
    @property
    def interrupted(self) -> Batch[Any] | None: ...
    @property
    def definition(self) -> dict[str, Any]: ...
    @property
    def description(self) -> str: ...
    @property
    def annotations(self) -> dict[str, Any]: ...
    @property
    def schema(self) -> Any: ...
    @property
    def output_schema(self) -> Any: ...
    @property
    def openapi(self) -> dict[str, Any]: ...
    @property
    def typescript(self) -> str: ...
    @property
    def python(self) -> str: ...


class Namespace(Protocol):
    """`tools`, or one server's tools. What is looked up by a string is not checked."""

    def __getitem__(self, name: str, /) -> Any: ...
    def __iter__(self) -> Iterator[str]: ...
    def __contains__(self, name: str, /) -> bool: ...
