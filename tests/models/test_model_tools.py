import asyncio
import json
import re
from typing import Any

import pytest

from mcp_notebook import InvalidArguments, McpNotebookError, model_tools, tool
from mcp_notebook.targets.providers.table import PROVIDERS
from tests.support.models import JUDGES
from tests.support.tools import cli


def test_tools_are_in_openais_format_and_map_back(github):
    [function] = found = model_tools("github.getIssue")
    assert (function["type"], function["function"]["name"]) == ("function", "github__get_issue")
    assert function["function"]["parameters"] == github.getIssue.schema
    assert found.call("github__get_issue", '{"issue_number": 2}')["title"] == "Add a dark theme"


def test_awkward_names_are_made_legal_and_stay_apart():
    origins = [("a b", "c.d"), ("a b", "c/d"), ("a", "x" * 90), ("a", "b__c"), ("a__b", "c")]
    for server, name in origins:
        tool(server=server, name=name)(lambda: 1)
    found = model_tools()
    names = [each["function"]["name"] for each in found]
    assert all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in names)
    assert [found.find(name) for name in names] == origins


@pytest.fixture
def received():
    calls = []

    @tool(server="s")
    def plot(point: tuple[int, str], style: dict[str, Any], size: int = 1, note: str | None = "n") -> None:
        calls.append((point, style, size, note))

    return calls


@pytest.mark.parametrize(
    ("note", "meant"), [("<omit>", "n"), (None, None), ("other", "other")], ids=["left out", "null", "given"]
)
def test_a_call_undoes_the_repair(received, note, meant):
    written = {"point": [1, "a"], "style": '{"dash": [2]}', "size": None, "note": note}
    model_tools(provider="openai-strict").call("s__plot", json.dumps(written))
    assert received == [((1, "a"), {"dash": [2]}, 1, meant)]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"style": "{dash"}, "style: expected JSON text"),
        ({"point": ["a", 1]}, r"point\[0\]: expected an int"),
    ],
)
def test_what_the_provider_could_not_hold_the_model_to_is_still_checked(received, wrong, cause):
    with pytest.raises(InvalidArguments, match=cause):
        model_tools(provider="gemini").call("s__plot", {"point": [1, "a"], "style": "{}"} | wrong)
    assert received == []


def test_a_tuple_has_the_items_that_openai_needs(received):
    point = model_tools()[0]["function"]["parameters"]["properties"]["point"]
    assert point["items"] == {"anyOf": [{"type": "integer"}, {"type": "string"}]}


@pytest.mark.parametrize("provider", JUDGES)
def test_each_providers_sdk_takes_the_demo(github, provider):
    found = model_tools(provider=provider)
    assert len(found) == 7
    for definition in found:
        JUDGES[provider](definition)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_changing_the_list_changes_no_tool(github, provider):
    before = json.dumps([model_tools(provider=provider), github.createIssue.schema])

    def empty(value):
        for inner in value.values() if isinstance(value, dict) else value:
            if isinstance(inner, dict | list):
                empty(inner)
        value.clear()

    empty(model_tools(provider=provider))
    assert json.dumps([model_tools(provider=provider), github.createIssue.schema]) == before


def test_an_unknown_provider_gets_a_suggestion():
    with pytest.raises(McpNotebookError, match="Did you mean gemini"):
        model_tools(provider="gemni")


def test_the_command_line_lists_the_same(github):
    done = cli("list", "--demo", "--name", "github", "--for", "gemini")
    assert (done.returncode, json.loads(done.stdout)) == (0, model_tools(provider="gemini"))


def test_a_call_can_be_awaited(github):
    found = model_tools("github.getIssue")

    async def both():
        return await asyncio.gather(*(found.aio("github__get_issue", {"issue_number": n}) for n in (1, 2)))

    assert [result["number"] for result in asyncio.run(both())] == [1, 2]
