"""What every operation returns."""

from abc import ABC, abstractmethod

from mcp_notebook.display.html import View
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.text.values import JsonObject


class Report(ABC):
    """It displays as itself, and is true if it passed."""

    passed: bool
    """False if nothing was judged."""
    judged = True
    is_only_a_plan = False
    """Whether it was asked only to say what it would do, which a command takes for success."""

    @abstractmethod
    def to_json(self) -> JsonObject: ...

    @abstractmethod
    def _view(self) -> View: ...

    def _failure(self, headline: str) -> McpNotebookError:
        """What fails a cell that asked for that."""
        return McpNotebookError(headline)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return repr(self._view())

    def _repr_html_(self) -> str:
        return self._view()._repr_html_()
