"""The demo as an MCP server: the tracker's tools, with a resource, a template, a prompt and an app."""

from pathlib import Path
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.apps import APP_MIME_TYPE, client_supports_apps

from mcp_notebook.sources.local.demo.tracker import Tracker
from mcp_notebook.sources.local.functions import FunctionTool
from mcp_notebook.sources.local.toolbox import Toolbox
from mcp_notebook.text.values import JsonObject

ABOUT = "A demo issue tracker. It is not GitHub: it lives in memory, and needs no network or key."

_BOARD = "ui://demo/board.html"
_READS = {"readOnlyHint": True}
_HINTS = {
    "create_issue": {"readOnlyHint": False, "destructiveHint": False},
    "get_issue": _READS,
    "list_issues": _READS,
    "close_issue": {"destructiveHint": True, "idempotentHint": True},
    "get_comments": _READS,
    "chart_labels": _READS,
    "rebuild_index": {"destructiveHint": False, "idempotentHint": True},
}


class _DemoToolbox(Toolbox):
    def definitions(self, context: Any) -> list[JsonObject]:
        """Like many real servers, it names its app only to a client that hosts apps."""
        app = {"_meta": {"ui": {"resourceUri": _BOARD}}} if client_supports_apps(context) else {}
        return [
            each | app if each["name"] == "list_issues" else each for each in super().definitions(context)
        ]


async def serve(read_stream: Any, write_stream: Any) -> None:
    """Serve one client, with a tracker of its own."""
    tracker = Tracker()

    async def list_resources(context: Any, params: Any) -> types.ListResourcesResult:
        about = types.Resource(uri="demo://about", name="about", description="What this server is.")
        return types.ListResourcesResult(resources=[about])

    async def list_templates(context: Any, params: Any) -> types.ListResourceTemplatesResult:
        issue = types.ResourceTemplate(
            uri_template="demo://issues/{number}", name="issue", description="One issue."
        )
        return types.ListResourceTemplatesResult(resource_templates=[issue])

    async def read_resource(context: Any, params: Any) -> types.ReadResourceResult:
        if params.uri == _BOARD:
            page = Path(__file__).with_name("board.html").read_text(encoding="utf-8")
            board = types.TextResourceContents(uri=_BOARD, mime_type=APP_MIME_TYPE, text=page)
            return types.ReadResourceResult(contents=[board])
        texts = {f"demo://issues/{issue.number}": issue.model_dump_json() for issue in tracker.issues}
        text = (texts | {"demo://about": ABOUT}).get(params.uri)
        if text is None:
            raise MCPError(types.INVALID_PARAMS, f"There is no resource {params.uri}.")
        return types.ReadResourceResult(contents=[types.TextResourceContents(uri=params.uri, text=text)])

    async def list_prompts(context: Any, params: Any) -> types.ListPromptsResult:
        label = types.PromptArgument(name="label", description="Only issues with this label.")
        triage = types.Prompt(name="triage", description="Ask a model what to fix first.", arguments=[label])
        return types.ListPromptsResult(prompts=[triage])

    async def get_prompt(context: Any, params: Any) -> types.GetPromptResult:
        if params.name != "triage":
            raise MCPError(types.INVALID_PARAMS, f"There is no prompt {params.name}.")
        issues = tracker.list_issues("open", (params.arguments or {}).get("label")).issues
        text = "\n".join(["Which of these should be fixed first?", *(f"- {i.title}" for i in issues)])
        return types.GetPromptResult(
            messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))]
        )

    toolbox = _DemoToolbox(
        "mcp-notebook demo (not GitHub)",
        "demo",
        ABOUT,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    toolbox.put(
        FunctionTool(getattr(tracker, name)).served(annotations=hints, on_kernel=False)
        for name, hints in _HINTS.items()
    )
    await toolbox.serve(read_stream, write_stream)
