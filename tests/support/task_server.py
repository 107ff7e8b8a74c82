"""Tools that FastMCP runs as tasks. It needs `fastmcp-tasks`, which has a virtual environment of its own."""

import asyncio
import sys
from datetime import timedelta

import mcp_types as types
from fastmcp import Context, FastMCP
from fastmcp.dependencies import Progress
from fastmcp.utilities.tasks import TaskConfig
from fastmcp_tasks import TasksExtension

server = FastMCP("tasks")
server.add_extension(TasksExtension(url="memory://"))
as_task = server.tool(task=TaskConfig(mode="required", poll_interval=timedelta(milliseconds=50)))
events = []


@as_task
async def double(n: int, progress: Progress = Progress()) -> int:  # noqa: B008
    await progress.set_message("Doubling")
    await asyncio.sleep(1)
    return 2 * n


@as_task
async def stall() -> None:
    events.append("started")
    try:
        await asyncio.sleep(100)
    except asyncio.CancelledError:
        events.append("cancelled")
        raise


@as_task
async def greet(ctx: Context) -> str | types.InputRequiredResult:
    if ctx.input_responses:
        return f"Hello, {ctx.input_responses['who'].content['name']}"
    schema = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    form = types.ElicitRequestFormParams(message="Who is it?", requested_schema=schema)
    return types.InputRequiredResult(input_requests={"who": types.ElicitRequest(params=form)})


@server.tool
def history() -> str:
    return " ".join(events)


if port := sys.argv[1:]:
    server.run("http", host="127.0.0.1", port=int(port[0]), show_banner=False)
else:
    server.run(show_banner=False)
