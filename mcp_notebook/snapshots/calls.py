"""A recorded call, and the order of its repeats."""

import base64
import contextlib
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from mcp_notebook import masking
from mcp_notebook.snapshots import non_finite
from mcp_notebook.snapshots.digests import digests_of
from mcp_notebook.text.values import Json, JsonObject, canonical, kind_of

CallKind: TypeAlias = Literal["tool", "resource", "prompt"]
KIND_OF_METHOD: dict[str, CallKind] = {
    "tools/call": "tool",
    "resources/read": "resource",
    "prompts/get": "prompt",
}

Slot: TypeAlias = tuple[bytes, int]
"""A call's key, and which of its repeats this is, from 1. A recording has one answer for each slot."""


@dataclass(frozen=True, slots=True)
class RecordedCall:
    """Has a `result`, as the server sent it, or else an `error` with a `kind` and a `message`."""

    name: str
    """Of a tool or a prompt, or a resource's URI."""
    arguments: JsonObject
    result: JsonObject | None = None
    error: JsonObject | None = None
    kind: CallKind = "tool"
    answers: tuple[JsonObject, ...] = ()
    """To the questions that the server asked on the way, each with its `action` and any `content`."""
    is_rejected: bool = field(default=False, compare=False)
    """Whether its caller took the result for a failure, even if the server did not say so."""
    repeat: int | None = field(default=None, compare=False)
    """Which of the equal calls this is. `None` means the next one."""
    task: str | None = field(default=None, compare=False)
    """The id of the task, if it was started as one."""
    digests: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Of the secret behind each placeholder, by its label."""

    @classmethod
    def of_request(cls, method: str, params: JsonObject) -> "RecordedCall":
        kind = KIND_OF_METHOD[method]
        return cls(params["uri" if kind == "resource" else "name"], params.get("arguments") or {}, kind=kind)

    @classmethod
    def from_json(cls, entry: Json) -> "RecordedCall | None":
        """`None` if the entry is not a call."""
        match entry:
            case {"arguments": dict(), "result": dict()}:
                error = None
            case {"arguments": dict(), "error": {"kind": str(), "message": str()}} if (
                entry.get("result") is None
            ):
                error = entry["error"]
            case _:
                return None
        kind = next((kind for kind in KIND_OF_METHOD.values() if isinstance(entry.get(kind), str)), None)
        answers, repeat = entry.get("answers", []), entry.get("repeat")
        has_sound_answers = isinstance(answers, list) and all(isinstance(each, dict) for each in answers)
        has_sound_repeat = repeat is None or (kind_of(repeat) == "integer" and repeat > 0)
        task, digests = entry.get("task"), entry.get("secretDigests", {})
        has_sound_digests = isinstance(digests, dict) and all(
            isinstance(each, str) for each in digests.values()
        )
        if kind is None or not all(
            (has_sound_answers, has_sound_repeat, has_sound_digests, isinstance(task, str | None))
        ):
            return None
        non_finite.put_back(entry.get("result"), entry.get("nonFinite"))
        return cls(
            entry[kind],
            entry["arguments"],
            entry.get("result"),
            error,
            kind,
            tuple(answers),
            is_rejected=entry.get("rejected") is True,
            repeat=repeat and int(repeat),
            task=task,
            digests=digests,
        )

    def as_json(self) -> JsonObject:
        optional = {
            "repeat": self.repeat,
            "answers": list(self.answers),
            "rejected": self.is_rejected and not self._says_it_failed,
            "nonFinite": non_finite.find(self.result),
            "task": self.task,
            "secretDigests": dict(self.digests),
        }
        return {
            self.kind: self.name,
            "arguments": self.arguments,
            **{key: value for key, value in optional.items() if value},
            **({"error": self.error} if self.result is None else {"result": self.result}),
        }

    @property
    def request(self) -> tuple[str, JsonObject]:
        """Its method and parameters."""
        method = next(method for method, kind in KIND_OF_METHOD.items() if kind == self.kind)
        if self.kind == "resource":
            return method, {"uri": self.name}
        return method, {"name": self.name, "arguments": self.arguments}

    @property
    def label(self) -> str:
        return self.name if self.kind == "tool" else f"{self.kind} {self.name}"

    @property
    def key(self) -> bytes:
        """Equal for the same request, whatever its outcome."""
        request = same_numbers([self.kind, self.name, self.arguments])
        return hashlib.sha256(canonical(request).encode()).digest()

    @property
    def has_failed(self) -> bool:
        return self.is_rejected or self._says_it_failed

    @property
    def _says_it_failed(self) -> bool:
        return self.result is None or bool(self.result.get("isError"))

    def masked(self) -> "RecordedCall":
        """As a file holds it, with a placeholder for each secret. A tool's name stays as it is."""
        for_file = masking.current().for_file
        plain = [self.name, self.arguments, _with_secrets_decoded(self.result)]
        name = for_file(self.name) if self.kind == "resource" else self.name
        arguments, result = map(for_file, plain[1:])
        return replace(
            self,
            name=name,
            arguments=arguments,
            result=result,
            task=for_file(self.task),
            digests={**self.digests, **digests_of(plain, [name, arguments, result])},
            error=for_file(self.error),
            answers=tuple(for_file(_without_passwords(answer)) for answer in self.answers),
        )


def _with_secrets_decoded(result: JsonObject | None) -> JsonObject | None:
    """Base64 would hide a secret from the redactor, so a file that holds one is stored as text."""

    def decoded(item: Json) -> Json:
        match item:
            case {"resource": dict(resource)}:
                return item | {"resource": decoded(resource)}
            case {"blob": str(blob), **rest}:
                with contextlib.suppress(ValueError):  # it is not text
                    if masking.mask(text := base64.b64decode(blob).decode()) != text:
                        return rest | {"text": text}
        return item

    lists = [key for key in ("content", "contents") if result and isinstance(result.get(key), list)]
    return result and result | {key: list(map(decoded, result[key])) for key in lists}


def _without_passwords(answer: JsonObject) -> JsonObject:
    """A PIN is too short for the redactor to look for, but here its field gives it away."""
    if not isinstance(form := answer.get("content"), dict):
        return answer
    hidden = {name: masking.MASK for name in form if masking.is_sensitive(name)}
    return answer | {"content": form | hidden}


def same_numbers(value: Json) -> Json:
    """JSON has one kind of number, and JavaScript sends 2 for Python's 2.0."""

    def read(text: str) -> float:
        return int(number) if (number := float(text)).is_integer() else number

    return json.loads(json.dumps(value), parse_float=read)


def by_slot(calls: Iterable[RecordedCall], counts: Counter[bytes] | None = None) -> dict[Slot, RecordedCall]:
    """A later call in the same slot replaces the earlier. `counts` holds each key's last repeat so far."""
    slots: dict[Slot, RecordedCall] = {}
    counts = Counter() if counts is None else counts
    for call in calls:
        key = call.key
        repeat = call.repeat or counts[key] + 1
        counts[key] = max(counts[key], repeat)
        slots[key, repeat] = call
    return slots


def in_order(slots: dict[Slot, RecordedCall]) -> list[RecordedCall]:
    """The calls, with the repeats of each in their order. One keeps its number only after a gap."""
    waiting: dict[bytes, list[int]] = defaultdict(list)
    for key, repeat in sorted(slots, reverse=True):
        waiting[key].append(repeat)
    calls = []
    for key, _ in slots:
        repeat = waiting[key].pop()
        is_next = repeat == 1 or (key, repeat - 1) in slots
        calls.append(replace(slots[key, repeat], repeat=None if is_next else repeat))
    return calls
