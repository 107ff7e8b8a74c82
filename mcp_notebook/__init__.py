"""A Jupyter workbench for MCP servers. In a notebook, start with `%load_ext mcp_notebook`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcp_notebook.errors import (
    CallTimeout,
    ConnectError,
    ConnectionLost,
    GenerationError,
    InvalidArguments,
    McpNotebookError,
    SchemaError,
    ToolError,
)
from mcp_notebook.version import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from mcp_notebook.api import (
        connect,
        disconnect,
        openai_tools,
        serve_records,
        servers,
        start_gateway,
        tool,
        tools,
    )
    from mcp_notebook.results import Result

__all__ = [
    "CallTimeout",
    "ConnectError",
    "ConnectionLost",
    "GenerationError",
    "InvalidArguments",
    "McpNotebookError",
    "Result",
    "SchemaError",
    "ToolError",
    "connect",
    "disconnect",
    "openai_tools",
    "serve_records",
    "servers",
    "start_gateway",
    "tool",
    "tools",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'mcp_notebook' has no attribute {name!r}")
    module = import_module("mcp_notebook.results" if name == "Result" else "mcp_notebook.api")
    return globals().setdefault(name, getattr(module, name))


def __dir__() -> list[str]:
    return list(__all__)


def load_ipython_extension(shell: "InteractiveShell") -> None:
    import_module("mcp_notebook.magics.extension").load(shell)


def unload_ipython_extension(shell: "InteractiveShell") -> None:
    import_module("mcp_notebook.magics.extension").unload(shell)
