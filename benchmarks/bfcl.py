"""How often `evaluate` and the Berkeley Function Calling Leaderboard's scorer agree on a call.

pip install --no-deps --target FOLDER bfcl-eval==2026.3.23
python -m benchmarks.bfcl FOLDER
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from mcp_notebook import connect, evaluate, model_tools
from tests.support.endpoints import by_prompt, calls, says

CATEGORIES = ("simple_python", "multiple")
LEAST_AGREEMENT = 0.98
OPTIONAL = ""
"""Among an argument's answers, it means that the argument may be left out."""
TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def load_scorer(folder):
    sys.path.append(str(folder))
    # The real table imports every provider's SDK. The scorer reads one flag from it.
    models = {"scripted": SimpleNamespace(underscore_to_dot=False)}
    sys.modules["bfcl_eval.constants.model_config"] = SimpleNamespace(MODEL_CONFIG_MAPPING=models)
    from bfcl_eval.constants.enums import Language
    from bfcl_eval.eval_checker.ast_eval.ast_checker import ast_checker

    def passes(entry, truth, category, call):
        made = [{call[0]: call[1]}] if call else []
        return ast_checker(entry["function"], made, truth, Language.PYTHON, category, "scripted")["valid"]

    return passes


def json_schema(schema):
    """BFCL names its types as Python does."""
    schema = dict(schema)
    if (kind := schema.pop("type", "any")) != "any":
        schema["type"] = TYPES.get(kind, kind)
    if "items" in schema:
        schema["items"] = json_schema(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: json_schema(part) for name, part in schema["properties"].items()}
    return schema


def written(answer, *, is_short):
    """A value from BFCL's answer, in which each key of a dict lists its own answers."""
    if isinstance(answer, list):
        return [written(item, is_short=is_short) for item in answer]
    if not isinstance(answer, dict):
        return answer
    value = {}
    for name, answers in answer.items():
        given = [each for each in answers if each != OPTIONAL]
        if given and not (is_short and OPTIONAL in answers):
            value[name] = written(given[-1 if is_short else 0], is_short=is_short)
    return value


def is_one_of(value, answers):
    def fits(answer):
        if isinstance(answer, dict):
            are_known = isinstance(value, dict) and value.keys() <= answer.keys()
            return are_known and all(is_one_of(value.get(name), answer[name]) for name in answer)
        if isinstance(answer, list):
            is_as_long = isinstance(value, list) and len(value) == len(answer)
            return is_as_long and all(is_one_of(a, [b]) for a, b in zip(value, answer, strict=True))
        return value == answer or (value is None and answer == OPTIONAL)

    return any(map(fits, answers))


def changed(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, dict):
        return {name: changed(item) for name, item in value.items()}
    return value + (7 if isinstance(value, int | float) else "q" if isinstance(value, str) else value)


def attempts(name, answer, others):
    """Right and spoilt calls, by kind. `None` is no call."""
    right = written(answer, is_short=False)
    made = {
        "right": (name, right),
        "right, with other answers and no optional argument": (name, written(answer, is_short=True)),
        "another tool": (next(iter(others), "no_such_tool"), right),
        "a stray argument": (name, right | {"stray": 1}),
        "no call": None,
    }
    if first := next((key for key, value in right.items() if value is not None), None):
        made["an argument left out"] = name, {key: value for key, value in right.items() if key != first}
        made["another value"] = name, right | {first: changed(right[first])}
        made["another type"] = name, right | {first: 5 if isinstance(right[first], str) else "five"}
    return made


def our_rows(entry, name, answer, made, model, replies, folder):
    listed = [
        {
            "name": each["name"],
            "description": each["description"],
            "inputSchema": json_schema(each["parameters"]),
        }
        for each in entry["function"]
    ]
    (file := folder / "tools.json").write_text(json.dumps(listed))
    connect("s", file)
    offered = model_tools("s")
    functions = {offered.find(each["function"]["name"])[1]: each["function"]["name"] for each in offered}
    for kind, call in made.items():
        replies[kind] = calls(functions.get(call[0], call[0]), call[1]) if call else says("I cannot.")
    parameters = next(each["inputSchema"]["properties"] for each in listed if each["name"] == name)
    expected = {
        key: lambda value, answers=answers: is_one_of(value, answers)
        for key, answers in answer.items()
        if key in parameters
    }
    cases = [{"prompt": kind, "tool": name, "arguments": expected} for kind in made]
    model.requests.clear()
    return evaluate(cases, "s", base_url=model.url, provider="openai").to_json()["tries"]


def entries(data):
    for category in CATEGORIES:
        questions, answers = (
            map(json.loads, (place / f"BFCL_v4_{category}.json").read_text("utf-8").splitlines())
            for place in (data, data / "possible_answer")
        )
        for entry, answer in zip(questions, answers, strict=True):
            yield category, entry, answer["ground_truth"]


def main(installed):
    passes, replies = load_scorer(installed), {}
    tried, accepted, agreed = Counter(), Counter(), Counter()
    with by_prompt(replies) as model, tempfile.TemporaryDirectory() as folder:
        for category, entry, truth in entries(installed / "bfcl_eval" / "data"):
            [(name, answer)] = truth[0].items()
            made = attempts(name, answer, [f["name"] for f in entry["function"] if f["name"] != name])
            for row in our_rows(entry, name, answer, made, model, replies, Path(folder)):
                kind = row["prompt"]
                theirs = passes(entry, truth, category, made[kind])
                tried[kind] += 1
                accepted[kind] += theirs
                agreed[kind] += theirs == row["passed"]
                if theirs != row["passed"]:
                    print(
                        f"{entry['id']}, {kind}: BFCL says {theirs}, we say {row['outcome']}. {row['reason']}"
                    )
    for kind, count in tried.items():
        print(f"{kind}: {count} calls, BFCL accepts {accepted[kind]}, we agree on {agreed[kind]}")
    share = agreed.total() / tried.total()
    print(f"In all: {agreed.total()} of {tried.total()}, {share:.2%}")
    return 0 if share >= LEAST_AGREEMENT else 1


if __name__ == "__main__":
    raise SystemExit(main(Path(sys.argv[1])) if sys.argv[1:] else __doc__)
