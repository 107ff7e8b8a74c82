"""Makes one call of a probe, and measures it."""

import asyncio
import json
import time

from mcp_notebook.client.request_context import NOBODY
from mcp_notebook.display.replies import reason_of, whole_text
from mcp_notebook.errors import CallTimeout, ConnectError, ConnectionLost, McpNotebookError, ToolError
from mcp_notebook.probing.plans import Plan
from mcp_notebook.probing.records import Attempt, Rule, ToolRecord
from mcp_notebook.session.calls import CallOptions
from mcp_notebook.session.result import Result
from mcp_notebook.session.retest import schema_violation
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.targets.providers.tokens import estimated_tokens

TIMEOUTS_PER_CALL = 5
"""Progress extends a call's time-out, but only to this many times its length."""
_LONGEST_COUNTED = 200_000


async def attempt(
    session: Session, server: Server, record: ToolRecord, plan: Plan
) -> tuple[Attempt, Result | None]:
    """Raises only if the server could not be reached."""
    declined: list[object] = []
    # The plan is valid, and the result is checked here. `append` answers `None`, which declines.
    options = CallOptions(validate=False, respell=False, on_question=declined.append)
    started = time.perf_counter()
    longest = TIMEOUTS_PER_CALL * server.settings.timeout
    try:
        async with asyncio.timeout(longest):
            result = await session.call(server, record.tool, plan.arguments, NOBODY, options)
    except McpNotebookError as error:
        if isinstance(error, ConnectError):
            raise
        said = reason_of(error.result) if isinstance(error, ToolError) and error.result else str(error)
        seconds = time.perf_counter() - started
        return Attempt(plan, seconds, _rule_for(error), said, was_asked=bool(declined)), None
    except TimeoutError:
        said = f"It was still at work after {longest:g} s, which is {TIMEOUTS_PER_CALL} times the time-out."
        return Attempt(plan, time.perf_counter() - started, "hang", said), None
    seconds = time.perf_counter() - started
    return await asyncio.to_thread(_measured, record, plan, seconds, result), result


def _rule_for(error: McpNotebookError) -> Rule:
    if isinstance(error, CallTimeout):
        return "hang"
    return "crash" if isinstance(error, ConnectionLost) else "error"


def _measured(record: ToolRecord, plan: Plan, seconds: float, result: Result) -> Attempt:
    size = len(json.dumps(result.raw, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))
    text = whole_text(result)
    tokens = round(estimated_tokens(text[:_LONGEST_COUNTED]) * max(len(text) / _LONGEST_COUNTED, 1))
    violation = schema_violation(record.tool, result.raw)
    return Attempt(plan, seconds, "output-schema" if violation else None, violation or "", size, tokens)
