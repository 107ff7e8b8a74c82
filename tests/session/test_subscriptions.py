"""`resources.subscribe` and `skills`."""

import queue

import pytest
from mcp.server.mcpserver import Context, MCPServer

from mcp_notebook import ToolError, connect, tools
from tests.support.scripted import result, scripted_over
from tests.support.skills import FILES, URIS, serve_skill


def test_a_subscriber_can_read_the_new_value_until_it_cancels_and_outlives_a_reload():
    served, state, seen = MCPServer("counter"), {"n": 0}, queue.SimpleQueue()
    served.resource("count://n", name="n")(lambda: str(state["n"]))

    @served.tool()
    async def bump(ctx: Context) -> None:
        state["n"] += 1
        await ctx.notify_resource_updated("count://other")
        await ctx.notify_resource_updated("count://n")

    server = connect("s", served)
    first = server.resources.subscribe("count://n", lambda uri: seen.put(server.resources.read(uri).value))
    tools.s.bump()
    assert seen.get(timeout=20) == 1
    server.reload()
    assert seen.get(timeout=20) == 1
    tools.s.bump()
    assert seen.get(timeout=20) == 2
    server.resources.subscribe("count://n", seen.put)
    first.cancel()
    tools.s.bump()
    assert (seen.get(timeout=20), seen.empty()) == ("count://n", True)


def test_an_older_server_is_subscribed_to_and_one_that_cannot_says_so():
    seen = queue.SimpleQueue()
    with scripted_over("stdio") as scripted:
        server = connect("s", scripted.source)
        with pytest.raises(ToolError, match="Method not found"):
            server.resources.subscribe("a://b", seen.put)
        scripted.answers |= {"resources/subscribe": result(), "resources/unsubscribe": result()}
        updated = "notifications/resources/updated"
        scripted.answers["tools/call"] = lambda p: scripted.notify(updated, **p["arguments"]) or result()
        subscription = server.resources.subscribe("a://b", seen.put)
        for uri in ("a://bc", "a://b/part"):
            tools.s.echo(uri=uri)
        assert seen.get(timeout=20) == "a://b/part"
        subscription.cancel()
        assert scripted.params_of("resources/unsubscribe")[0]["uri"] == "a://b"


def test_skills_are_listed_without_being_fetched_and_verified_when_read(capsys):
    with scripted_over("stdio", "new") as scripted:
        texts = serve_skill(scripted, {"uri": "skill://broken"})
        skills = connect("s", scripted.source).skills
        assert [(each["name"], each["description"]) for each in skills.list()] == [("brew", "Make tea")]
        assert (scripted.params_of("resources/read"), "1 invalid skill" in capsys.readouterr().err) == (
            [],
            True,
        )
        assert (skills.read("brew").text, skills.read("brew", "notes/my tea.md").text) == tuple(
            FILES.values()
        )
        texts[URIS["SKILL.md"]] = FILES["SKILL.md"].replace("Boil", "Sell")
        with pytest.raises(ToolError, match="does not match the digest"):
            skills.read("brew")
        with pytest.raises(KeyError, match="Did you mean brew"):
            skills.read("brw")


def test_a_server_without_skills_has_none(github):
    assert connect("github", demo=True).skills.list() == []
