import inspect

from mcp_notebook.api.signatures import docstring_of, signature_of
from tests.support.tools import STRING, obj, tool_of


def test_the_signature_names_the_nested_types_and_the_result(github):
    assert str(inspect.signature(github.closeIssue)) == (
        "(*, issue_number: int, resolution: Fixed | Duplicate) -> Result[CloseIssueResult]"
    )


def test_the_docstring_spells_those_types_out(github):
    text = github.createIssue.__doc__
    assert "milestone : Milestone | None, optional\n    The release that it is planned for." in text
    assert "class Milestone(TypedDict):" in text
    assert "class CreateIssueResult(TypedDict):" in text
    assert "CreateIssueParams" not in text


def test_a_parameter_of_a_union_has_the_type_that_its_variants_list():
    tool = tool_of({"anyOf": [obj(["a"], a=STRING), obj(b={"type": "integer"})]})
    assert str(signature_of(tool)) == "(*, a: str = ..., b: int = ...) -> Result"


def test_a_tool_with_an_unsound_schema_says_so():
    tool = tool_of({"type": "int"})
    assert str(signature_of(tool)) == "(**other) -> Result"
    assert docstring_of(tool).startswith("Problem: t at /inputSchema/type")
