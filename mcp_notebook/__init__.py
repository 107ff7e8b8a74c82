"""A Jupyter workbench for MCP servers. In a notebook, start with `%load_ext mcp_notebook`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcp_notebook.collector import import_large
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
from mcp_notebook.installation import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from mcp_notebook.api import (
        asking,
        checks,
        connecting,
        diffs,
        evaluations,
        local,
        logs,
        probes,
        retests,
        round_trips,
        saving,
        schemas,
        scripts,
        types,
    )
    from mcp_notebook.api.default import bound, servers, settings, tools
    from mcp_notebook.explorer import exploring
    from mcp_notebook.session.result import Result
    from mcp_notebook.session.session import Session

    class _Overloaded(Session):
        """A checker keeps overloads when it binds a method, but not through `bound`."""

        connect = connecting.connect
        tool = local.tool

    connect, tool = _Overloaded().connect, _Overloaded().tool
    ask = bound(asking.ask)
    check = bound(checks.check)
    declarations = bound(types.declarations)
    diff = bound(diffs.diff)
    disconnect = bound(connecting.disconnect)
    evaluate = bound(evaluations.evaluate)
    explore = bound(exploring.explore)
    log = bound(logs.log)
    model_tools = bound(asking.model_tools)
    probe = bound(probes.probe)
    retest = bound(retests.retest)
    round_trip = bound(round_trips.round_trip)
    run_typescript = bound(scripts.run_typescript)
    save = bound(saving.save)
    schema_of = bound(schemas.schema_of)
    search = bound(types.search)
    serve_records = bound(local.serve_records)
    start_gateway = bound(scripts.start_gateway)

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
    "ask",
    "check",
    "connect",
    "declarations",
    "diff",
    "disconnect",
    "evaluate",
    "explore",
    "log",
    "model_tools",
    "probe",
    "retest",
    "round_trip",
    "run_typescript",
    "save",
    "schema_of",
    "search",
    "serve_records",
    "servers",
    "settings",
    "start_gateway",
    "tool",
    "tools",
]

# Each is imported when it is first used, since some bring a web server or pydantic with them.
_FUNCTIONS = {
    "api.asking": ("ask", "model_tools"),
    "api.checks": ("check",),
    "api.connecting": ("connect", "disconnect"),
    "api.diffs": ("diff",),
    "api.evaluations": ("evaluate",),
    "api.local": ("serve_records", "tool"),
    "api.logs": ("log",),
    "api.probes": ("probe",),
    "api.retests": ("retest",),
    "api.round_trips": ("round_trip",),
    "api.saving": ("save",),
    "api.schemas": ("schema_of",),
    "api.scripts": ("run_typescript", "start_gateway"),
    "api.types": ("declarations", "search"),
    "explorer.apps.opening": ("_app_widget",),
    "explorer.exploring": ("explore",),
}
_VALUES = {"api.default": ("servers", "settings", "tools"), "session.result": ("Result",)}


def __getattr__(name: str) -> Any:
    for home, names in (_FUNCTIONS | _VALUES).items():
        if name in names:
            found = getattr(import_module(f"mcp_notebook.{home}"), name)
            if home in _FUNCTIONS:
                found = import_module("mcp_notebook.api.default").bound(found)
            return globals().setdefault(name, found)
    raise AttributeError(f"module 'mcp_notebook' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)


def load_ipython_extension(shell: "InteractiveShell") -> None:
    import_large("mcp_notebook.magics.extension").load(shell)


def unload_ipython_extension(shell: "InteractiveShell") -> None:
    import_module("mcp_notebook.magics.extension").unload(shell)
