import pytest

from mcp_notebook.client.request_context import Elicitation
from mcp_notebook.session.elicitation import ElicitationPrompt

END_OF_INPUT = None
OPTIONAL = {"properties": {"reason": {"type": "string"}, "force": {"type": "boolean", "default": False}}}
REQUIRED = {"properties": {"name": {"type": "string"}}, "required": ["name"]}
COLOURS = [{"const": "#f00", "title": "Red"}, {"const": "#00f", "title": "Blue"}]


def interview(schema, *typed, url=None):
    """The answer, and every prompt. All that is typed must be asked for."""
    lines, prompts = list(typed), []

    def ask(prompt, is_secret):
        prompts.append(prompt)
        return lines.pop(0)

    answer = ElicitationPrompt(Elicitation("git", "Delete the branch?", schema, url), ask).hold()
    assert lines == []
    return answer, prompts


@pytest.mark.parametrize(
    ("schema", "typed", "answer"),
    [
        (OPTIONAL, ["", "", ""], "decline"),
        (OPTIONAL, ["", "", "y"], {"force": False}),
        (OPTIONAL, ["old", "yes", "y"], {"reason": "old", "force": True}),
        (OPTIONAL, ["old", "", "n"], "decline"),
        (OPTIONAL, ["old", "", "cancel"], "cancel"),
        (OPTIONAL, [END_OF_INPUT], "cancel"),
        (OPTIONAL, ["", "", END_OF_INPUT], "cancel"),
        (OPTIONAL, ["", "a", "b", "c"], "cancel"),
        (REQUIRED, ["Ada"], {"name": "Ada"}),
        (REQUIRED, [""], "decline"),
        (REQUIRED, ["/decline"], "decline"),
        (REQUIRED, ["/cancel"], "cancel"),
        ({"properties": {"sure": {"default": True}}, "required": ["sure"]}, ["", ""], "decline"),
        ({"type": "object"}, ["y"], {}),
        ({"type": "object"}, [""], "decline"),
        ({"type": 7}, [""], "decline"),
    ],
)
def test_any_question_can_be_accepted_declined_or_cancelled_and_enter_alone_accepts_none(
    schema, typed, answer
):
    assert interview(schema, *typed)[0] == answer


def test_titles_are_shown_and_may_be_typed():
    properties = {
        "c": {"title": "Wall colour", "type": "string", "oneOf": COLOURS},
        "more": {"type": "array", "items": {"anyOf": COLOURS}},
    }
    answer, prompts = interview({"properties": properties, "required": ["c"]}, "blue", "Red, #00f")
    assert answer == {"c": "#00f", "more": ["#f00", "#00f"]}
    assert prompts[0].endswith('Wall colour (string, required)\n  "#f00"  Red\n  "#00f"  Blue\nChoose: ')


def test_a_number_that_json_cannot_hold_does_not_fit():
    schema = {"properties": {"n": {"type": "number"}}, "required": ["n"]}
    assert interview(schema, "NaN", "1e999", "2.5")[0] == {"n": 2.5}


def test_a_link_is_shown_whole():
    url = "https://example.com/" + "x" * 3_000
    answer, prompts = interview(None, "y", url=url)
    assert (answer, url in prompts[0]) == ({}, True)
