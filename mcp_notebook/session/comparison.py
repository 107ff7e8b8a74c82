"""How the new answer to a call differs from the recorded one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from mcp_notebook.masking import mask_json, unnamed
from mcp_notebook.results.reply import is_error
from mcp_notebook.schema.schema import Schema
from mcp_notebook.session.result import Result
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.text.differences import ABSENT, Difference, differences
from mcp_notebook.text.values import Json, JsonObject, ValuePath, sendable

# The protocol's own entries in `_meta` describe the server, such as its version, and not the answer.
_RESERVED_META = "io.modelcontextprotocol/"


@dataclass(frozen=True, slots=True)
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    ignored: list[Difference] = field(default_factory=list)


def failure_of(call: RecordedCall) -> str | None:
    """What a failed call said, or `None` for a success."""
    if call.result is None:
        return str(unnamed(mask_json((call.error or {})["message"])))
    return _result(call, None).text if is_error(Result(call.result)) else None


def compare_calls(
    recorded: RecordedCall, again: RecordedCall, output: Schema | None, ignore: Sequence[str]
) -> Comparison:
    """`ignore` has paths of fields, so it never hides that a call failed, or stopped failing."""
    before, after = failure_of(recorded), failure_of(again)
    if before is None and after is None:
        if recorded.kind == "tool":
            return _compare_results(_result(recorded, output), _result(again, output), ignore)
        key = "contents" if recorded.kind == "resource" else "messages"
        old, new = (_with_parsed_text(_result(call, None).raw.get(key)) for call in (recorded, again))
        return _sorted(differences(old, new, (key,)), ignore)
    if before == after:
        return Comparison()
    if before is not None and after is not None:
        old, new = _fields(before), _fields(after)
        if not (fields := _sorted(differences(old, new), ignore)).differences:
            return fields
    return Comparison([Difference(("error",), before, after)])


def _result(call: RecordedCall, output: Schema | None) -> Result:
    return Result(sendable(unnamed(mask_json(call.result))), (), False, output)


def _sorted(found: Iterator[Difference], ignore: Sequence[str], wrapper: ValuePath = ()) -> Comparison:
    """A path to ignore may also start at the `wrapper`, or at the top of the JSON in a block's text."""
    comparison = Comparison()
    for each in found:
        paths = [each.path, (*wrapper, *each.path)]
        if each.path[:1] == ("content",) and each.path[2:3] == ("text",):
            paths.append(each.path[3:])
        is_ignored = any(replace(each, path=path).is_at(pattern) for path in paths for pattern in ignore)
        (comparison.ignored if is_ignored else comparison.differences).append(each)
    return comparison


def _compare_results(old: Result, new: Result, ignore: Sequence[str]) -> Comparison:
    """First the values, and then all that they leave out."""
    # The joined text of several blocks is better compared block by block, where its fields can be told.
    is_by_block = all(
        each.content[1:] and each.value == each.text and not _wrapper(each) for each in (old, new)
    )
    values = _sorted(iter(()) if is_by_block else differences(old.value, new.value), ignore, _wrapper(new))
    # An empty value needs no text, but any other that loses its text has changed.
    is_echo = not is_by_block and all(_echoes(each) or not (each.text or each.value) for each in (old, new))
    rest = _sorted(differences(_rest(old, is_echo=is_echo), _rest(new, is_echo=is_echo)), ignore)
    quoting = [each for each in rest.differences if _only_quotes(each, values.ignored)]
    return Comparison(
        values.differences + [each for each in rest.differences if each not in quoting],
        values.ignored + rest.ignored + quoting,
    )


def _wrapper(result: Result) -> ValuePath:
    """The key under which the structured content holds the value, if it is not itself the value."""
    data = result.raw.get("structuredContent")
    return tuple(data) if isinstance(data, dict) and len(data) == 1 and data != result.value else ()


def _echoes(result: Result) -> list[int]:
    """Which blocks only repeat the value as text: whole, or with a block for each item."""
    texts = {at: block.get("text") for at, block in enumerate(result.content) if block.get("type") == "text"}
    value = result.value
    if isinstance(value, list) and len(value) == len(texts) and all(map(_says, texts.values(), value)):
        return list(texts)
    return [at for at, text in texts.items() if _says(text, value) or _says(text, result.data)]


def _says(text: Json, value: Json) -> bool:
    return text == value or not any(differences(_parsed(text), value))


def _rest(result: Result, *, is_echo: bool) -> JsonObject:
    """A result without its value. With `is_echo`, the text that repeats the value goes too."""
    blocks = dict(enumerate(result.content))
    for at in _echoes(result) if is_echo else ():
        if extras := {key: value for key, value in blocks.pop(at).items() if key not in ("type", "text")}:
            blocks[at] = extras
    meta = result.raw.get("_meta")
    rest: JsonObject = {
        "content": {at: _with_parsed_text(block) for at, block in blocks.items()},
        "_meta": {k: v for k, v in meta.items() if not k.startswith(_RESERVED_META)}
        if isinstance(meta, dict)
        else {},
    }
    if (data := result.raw.get("structuredContent")) is not None:
        rest["structuredContent"] = "the value"
        for key in _wrapper(result):
            rest["structuredContent"] += f"{'' if data[key] == result.value else ' as text'}, under {key}"
    return rest


def _only_quotes(text: Difference, ignored: Sequence[Difference]) -> bool:
    """Whether a text differs only in the ignored values that it quotes, as in "Read at 09:00"."""
    if not (isinstance(text.before, str) and isinstance(text.after, str)):
        return False
    expected = text.before
    for each in ignored:
        if each.before not in (ABSENT, "") and each.after is not ABSENT:
            expected = expected.replace(str(each.before), str(each.after), 1)
    return expected == text.after


def _with_parsed_text(part: Json) -> Json:
    """JSON in a block's text is compared field by field, so that one field can be ignored."""
    if isinstance(part, list):
        return [_with_parsed_text(each) for each in part]
    if not isinstance(part, dict):
        return part
    return {key: _fields(each) if key == "text" else _with_parsed_text(each) for key, each in part.items()}


def _fields(text: Json) -> Json:
    """The object or array in a text. Any other stays text, or "3.10" would be the same as "3.1"."""
    return parsed if isinstance(parsed := _parsed(text), dict | list) else text


def _parsed(text: Json) -> Json:
    return Result({"content": [{"type": "text", "text": text}]}).data if isinstance(text, str) else text
