"""Finds the recorded answer to a call of a resumed run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.snapshots.calls import RecordedCall, Slot
from mcp_notebook.snapshots.digests import labels_in, with_digests, with_secrets
from mcp_notebook.snapshots.replay import Defaults, replay_task
from mcp_notebook.text.values import Json, JsonObject

_UNKNOWN_SECRET = (
    "The resumed result has ***<…> in the place of a secret, which the recording does not hold and this "
    "session cannot put back. For the real value, make the call without resuming."
)


class Resumable:
    """The calls that succeeded in earlier runs. Each answers once."""

    def __init__(self, calls: Mapping[Slot, RecordedCall], tools: Sequence[Json]) -> None:
        self._defaults = Defaults(tools)
        self._by_meaning: dict[bytes, dict[Slot, RecordedCall]] = defaultdict(dict)
        self._lent: dict[bytes, int] = {}
        """For each recorded spelling, how many of its answers went to calls that were spelt otherwise."""
        for (_, repeat), call in calls.items():
            if not call.has_failed:
                spelling, meaning = self._keys(call)
                self._lent[spelling] = 0
                self._by_meaning[meaning][spelling, repeat] = call

    def take(self, request: RecordedCall, repeat: int) -> RecordedCall | None:
        """That repeat of the call as it was spelt, or else the first call that means the same."""
        spelling, meaning = self._keys(request.masked())
        alike = self._by_meaning.get(meaning, {})
        if spelling in self._lent:
            return alike.pop((spelling, repeat + self._lent[spelling]), None)
        if not alike:
            return None
        first = next(iter(alike))
        self._lent[first[0]] += 1
        return alike.pop(first)

    def _keys(self, masked: RecordedCall) -> tuple[bytes, bytes]:
        name, arguments = with_digests([masked.name, masked.arguments], masked.digests)
        request = replace(masked, name=name, arguments=arguments)
        return request.key, self._defaults.left_out(request).key


def resumed_result(call: RecordedCall, context: RequestContext) -> JsonObject:
    result = dict(with_secrets(call.result, call.digests))
    context.is_replayed = True
    context.warnings = (_UNKNOWN_SECRET,) if labels_in(result) else ()
    replay_task(call, context)
    return result
