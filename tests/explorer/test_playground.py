import pytest

from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.playground import Playground
from mcp_notebook.targets.cache import TypeCache

REPO = "type: object\nproperties:\n  repo_name: {type: string}\nrequired: [repo_name]"


def playground(text):
    return Playground(TypeCache(), "%%mcp_types", text)


def judged(text, sample, pane="typescript"):
    subject = playground(text)
    return subject.judge(subject.selections()[0].tools[0].name, pane, sample)


def test_the_compiler_judges_the_typed_value_against_the_shown_type():
    camel, wire = (judged(REPO, sample) for sample in ('{"repoName": "a"}', '{"repo_name": "a"}'))
    assert (camel["typescript"], len(camel["schema"])) == ([], 1)
    assert (wire["schema"], len(wire["typescript"])) == ([], 1)
    assert "`repo_name` in the schema, and `repoName` in the type" in camel["lesson"] == wire["lesson"]
    agreed = {"schema": [], "typescript": [], "lesson": None}
    assert judged(REPO, '{"repo_name": "a"}', "typescript-wire") == agreed


def test_an_unclosed_quote_is_reported_with_its_line_and_the_last_tools_stay():
    subject = playground(REPO)
    before = subject.selections()[0].catalog
    lines = ["properties:", "  a:", "    type: string", "  b:", '    title: "B', *["    minLength: 1"] * 7]
    [issue] = subject.edit("\n".join(lines), "")
    assert (issue["line"], issue["isFatal"]) == (5, True)
    assert subject.selections()[0].catalog is before


def test_a_lone_keyword_is_a_schema():
    assert judged("minLength: 3", '"ab"')["schema"]


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("  a: {type: [string, null]}", 'write `"null"` in quotes'),
        ("  a: {type:string}", "`type: string`"),
        ("  a: type:string", "`type: string`"),
        ("  a: {type: int}", "Write `integer`"),
        ("  a: {type: string, type: number}", "`type` is given twice"),
        ("  a: {description: Red, green or blue}", "`description` stops before `green or blue`"),
        ("  a: {type: string, nullable: true}", "OpenAPI 3.0's word"),
    ],
)
def test_yaml_that_a_learner_did_not_mean_gets_a_hint(line, hint):
    issue = playground(f"properties:\n{line}").edits()["syntaxIssues"][-1]
    assert issue["line"] == 2
    assert hint in issue["message"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("type:string", 1),
        ("type:object\nproperties:\n  a: {type: string}", 1),
        ("title: A\ntype:object\nproperties: {}", 2),
        ("type:object\n\nproperties: {}", 1),
    ],
)
def test_a_missing_space_that_leaves_no_mapping_gets_the_hint_and_its_line(text, line):
    [issue] = playground(REPO).edit(text, "")
    assert (issue["line"], issue["isFatal"], "with a space" in issue["message"]) == (line, True, True)


@pytest.mark.parametrize("sample", ["NaN", '{"a": -Infinity}', "1e999"])
def test_a_number_that_json_lacks_is_named(sample):
    with pytest.raises(UsageError, match=r"JSON has no (NaN|-Infinity|room for 1e999)"):
        judged(REPO, sample)


def test_a_lesson_says_that_this_type_lacks_a_limit_not_that_any_must():
    verdicts = judged("type: array\nminItems: 1", "[]")
    assert verdicts["schema"]
    assert verdicts["lesson"].startswith("They differ: this type does not hold")


def test_names_and_data_are_not_taken_for_keywords():
    text = "properties:\n  nullable: true\n  a: {default: {type: int}, description: 'a, b', pattern: 'a:b'}"
    assert playground(text).edits()["syntaxIssues"] == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("properties:\n  a: {}\n  b:\n    type: int", 4),
        ("properties:\n  a:\n    type:string", 2),
        ('{\n\t// a note\n\t"properties": {\n\t\t"a": {"minimum": "1"}}}', 4),
        ("tools:\n  - name: a\n    inputSchema: {}\n  - name: b\n    inputSchema: {required: 1}", 5),
    ],
)
def test_an_edit_that_breaks_the_schema_names_its_line_and_the_types_stay(text, line):
    subject = playground(REPO)
    before = subject.selections()[0].catalog
    issue = subject.edit(text, "")[0]
    assert (issue["line"], issue["isFatal"]) == (line, True)
    assert subject.selections()[0].catalog is before


def test_a_key_with_two_names_does_not_hide_the_real_lesson():
    text = "type: object\nproperties: {per_page: {type: integer}}"
    for key in ("per_page", "perPage"):
        assert "they differ: this type does not hold" in judged(text, f'{{"{key}": 2.5}}')["lesson"]
    assert judged(text, '{"per_page": 2}')["lesson"].endswith("both accept it.")
    assert judged(text, '{"per_page": "2"}')["lesson"].endswith("both refuse it.")


def test_typescript_is_edited_in_place_and_a_compile_error_keeps_the_last_schema():
    subject = Playground(TypeCache(), "%%mcp_types", "interface A { a: 1 }", is_typescript=True)
    [warning] = subject.edit("interface Pet {\n  name: string;\n  greet(): void;\n}", "")
    assert (warning["line"], warning["isFatal"]) == (3, False)
    [error] = subject.edit("interface Pet {\n  name: strin;\n}", "")
    assert (error["line"], error["isFatal"]) == (2, True)
    [tool] = subject.selections()[0].tools
    assert (tool.name, tool.definition["inputSchema"]["required"]) == ("Pet", ["name"])
    assert subject.judge("Pet", "typescript-wire", '{"name": 1}')["typescript"]
