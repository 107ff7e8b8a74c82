"""`on_question`, and a call's own `_meta`."""

from datetime import date

import fastmcp
import pytest

from mcp_notebook import InvalidArguments, ToolError, connect, log, tools
from mcp_notebook.errors import UsageError
from tests.support.kernel import running_kernel
from tests.support.scripted import result, scripted_over
from tests.support.tools import STRING, obj

FORM = obj(["due_date"], due_date=STRING | {"format": "date"}, password=STRING)
QUESTION = {"method": "elicitation/create", "params": {"message": "When?", "requestedSchema": FORM}}


@pytest.fixture
def asker():
    """Its tool gives back the answer that it got."""

    def call(params):
        if "inputResponses" in params:
            return result(structuredContent=params["inputResponses"]["q"])
        return result(resultType="input_required", inputRequests={"q": QUESTION})

    with scripted_over("stdio", "new") as server:
        server.answers["tools/call"] = call
        yield server


def test_a_function_answers_for_a_server_or_for_one_call(asker):
    asked = []
    connect(
        "s",
        asker.source,
        on_question=lambda q: asked.append((q.message, q.schema)) or {"dueDate": date(2027, 1, 2)},
    )
    assert tools.s.echo() == {"action": "accept", "content": {"due_date": "2027-01-02"}}
    assert asked == [("When?", FORM)]
    assert [each["action"] for each in tools.s.echo.map([{}, {}])] == ["accept", "accept"]
    assert tools.s.echo.options(on_question=lambda _: None)() == {"action": "decline"}


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        (lambda _: {"due_date": 7}, InvalidArguments, "due_date: expected a string"),
        (lambda _: True, InvalidArguments, "expected an object"),
        (lambda question: question.nope, UsageError, "on_question raised AttributeError"),
    ],
)
def test_an_answer_that_does_not_fit_is_never_sent(asker, answer, error, cause):
    connect("s", asker.source, on_question=answer)
    with pytest.raises(error, match=cause) as raised:
        tools.s.echo()
    assert asker.params_of("tools/call")[-1]["inputResponses"] == {"q": {"action": "cancel"}}
    assert not raised.value.did_not_run


def test_an_adapted_tools_caller_answers_the_originals_questions(asker):
    connect("s", asker.source)
    adapted = tools.s.echo.adapt().options(on_question=lambda _: {"due_date": "2027-01-02"})
    assert adapted()["action"] == "accept"


def test_a_password_in_an_answer_is_masked(asker):
    connect("s", asker.source, on_question=lambda _: {"due_date": "2027-01-02", "password": "open-sesame-42"})
    assert "sesame" not in repr(tools.s.echo()) + repr(log(messages=True))


def test_an_old_style_question_of_fastmcp_names_the_protocol_that_answers_it():
    server = fastmcp.FastMCP("old")

    @server.tool
    async def greet(ctx: fastmcp.Context) -> str:
        return (await ctx.elicit("Who?", str)).data

    connect("s", server)
    with pytest.raises(ToolError, match='Connect with protocol="legacy"'):
        tools.s.greet()
    connect("s", server, protocol="legacy", on_question=lambda _: {"value": "Ada"})
    assert tools.s.greet() == "Ada"


def test_a_kernel_asks_in_its_input_box_without_the_extension(asker, tmp_path):
    with running_kernel(tmp_path, first_cell="from mcp_notebook import connect, tools") as kernel:
        kernel.run(f"connect('s', {asker.source!r})")
        assert (
            kernel.run("tools.s.echo()['content']", answers=["2027-01-02", ""]).text
            == "{'due_date': '2027-01-02'}"
        )


def test_a_call_may_have_its_own_meta(asker):
    connect("s", asker.source)
    tools.s.echo.options(meta={"example.com/trace": 7}, on_question=lambda _: None)()
    assert [params["_meta"]["example.com/trace"] for params in asker.params_of("tools/call")] == [7, 7]
    assert tools.s.echo.definition["name"] == "echo"
