import json

import pytest

from mcp_notebook.catalog.tool_lists import tools_in
from mcp_notebook.errors import UsageError
from mcp_notebook.text.documents import parse_document, read_document

TOOL = {"name": "café", "description": "See http://a/b /* kept */ ,]", "inputSchema": {"enum": ["no", 1]}}
CLEAN = json.dumps(TOOL, indent=2, ensure_ascii=False)
YAML = (
    'name: café\ndescription: "See http://a/b /* kept */ ,]"\ninputSchema:\n  enum: [no, 1]  # stays text\n'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize(
    "text", [CLEAN, f"// saved\n/* by hand */{CLEAN[:-2]},\n}}", YAML, f"```json\n{CLEAN}\n```"]
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "tool").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_document(tmp_path / "tool") == TOOL


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('// note\n{\n"a": 1\n"b": 2}', "not valid JSON at line 4"),
        ("[a]\nb = = 1", "line 2"),
        ("  // nothing", "is empty"),
        ("[" * 100_000, "nested too deeply"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "expand to over",
        ),
    ],
    ids=["json", "toml", "empty", "deep", "aliases"],
)
def test_what_cannot_be_read_says_why(text, message):
    with pytest.raises(UsageError, match=message):
        parse_document(text, "it")


@pytest.mark.parametrize(
    "document", [TOOL, [TOOL], {"tools": [TOOL]}, {"jsonrpc": "2.0", "id": 1, "result": {"tools": [TOOL]}}]
)
def test_tools_are_found_in_each_kind_of_document(document):
    assert tools_in(document, "it") == [TOOL]


def test_a_lone_schema_is_a_tool_named_by_its_title():
    schema = {"title": "Pet", "type": "object"}
    assert tools_in(schema, "it") == [{"name": "Pet", "inputSchema": schema}]


@pytest.mark.parametrize(
    ("document", "message"), [({"a": 1}, "holds no tools"), ({"mcpServers": {}}, "client.s config")]
)
def test_a_document_without_tools_says_what_was_expected(document, message):
    with pytest.raises(UsageError, match=message):
        tools_in(document, "it")


@pytest.mark.parametrize(
    "text",
    [
        '{\n~~"a":~"10~km",~//~far\n~~"b":~[1,~2,~]\n}',
        "a:~10~km~~#~far\nb:\n~~-~1\n~~-~2~\n",
        "a:~'10~km'\nb:~[1,~2]",
        "a:~|-\n~~10~km\nb:~[1,~2]",
        "{a:~10~km,~b:~[1,~2]}",
        'a~=~"10~km"~#~it\'s~far\nb~=~[1,~2]',
        "a~=~" + "'" * 3 + "\n10~km" + "'" * 3 + "\nb~=~[1,~2]",
    ],
)
def test_a_no_break_space_separates_tokens_and_is_kept_inside_a_value(text):
    assert parse_document(text.replace("~", "\xa0"), "it") == {"a": "10\xa0km", "b": [1, 2]}


@pytest.mark.parametrize("value", ["issue\xa0#5", "see:\xa0this", "1\xa0000"])
def test_a_no_break_space_does_not_end_a_plain_yaml_value(value):
    assert parse_document(f"a: {value}", "it") == {"a": value}


@pytest.mark.parametrize("schema", [{"minLength": 3}, {"format": "date"}, {"uniqueItems": True}, {}])
def test_any_one_keyword_makes_a_schema(schema):
    assert tools_in(schema, "it") == [{"name": "schema", "inputSchema": schema}]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ('b: "open\nc: 3\nd: 4\n', "line 5: .* quoted scalar that starts on line 2"),
        ("b: [2\nc: 3\n", "line 3: .* flow sequence that starts on line 2"),
        ("b\n\n\nc: 3\n", "line 5: could not find expected ':', .* starts on line 2"),
        ('b: "two\n  lines"\nc: 3\nd: e: f\n', "line 5: mapping values are not allowed"),
        ("b:\n\tc: 3\n", "line 3: found character"),
    ],
)
def test_a_yaml_error_says_where_the_parser_stopped_and_where_that_part_began(mistake, message):
    with pytest.raises(UsageError, match=message):
        parse_document(f"a: 1\n{mistake}", "it")


@pytest.mark.parametrize("suffix", ["", ".toml"])
def test_toml_may_start_with_a_table_that_names_a_path(suffix):
    text = '[projects."/srv/app"]\nsince = 2024-01-31\n'
    assert parse_document(text, "it", suffix=suffix) == {"projects": {"/srv/app": {"since": "2024-01-31"}}}


@pytest.mark.parametrize(
    ("suffix", "text", "name"),
    [(".toml", "command 'x'", "TOML"), (".JSON", "a: [", "JSON"), (".yml", '{"a": 1 "b": 2}', "YAML")],
)
def test_the_suffix_says_which_format_an_error_is_about(suffix, text, name):
    with pytest.raises(UsageError, match=f"not valid {name}"):
        parse_document(text, "it", suffix=suffix)


@pytest.mark.parametrize(
    ("suffix", "text", "advised"),
    [(".json", YAML, ".yaml"), (".toml", CLEAN, ".json"), (".json", "a = 1", ".toml")],
)
def test_a_file_with_the_wrong_suffix_is_refused_with_advice(suffix, text, advised):
    with pytest.raises(UsageError, match=f"give it the suffix {advised}"):
        parse_document(text, "it", suffix=suffix)


def test_json_is_valid_yaml_with_its_tabs_and_escapes():
    document = {"a": ["\U0001f600", "x\ty", 1e22]}
    assert parse_document(json.dumps(document, indent="\t"), "it", suffix=".yaml") == document


def test_a_single_backslash_in_json_is_refused_and_never_dropped():
    with pytest.raises(UsageError, match=r"line 2.*Write each backslash twice"):
        parse_document('// note\n{"command": "C:\\Work\\mcp.exe"}', "it")


def test_yaml_in_braces_keeps_its_urls_and_loses_its_comments():
    text = "{a: http://x/y, // one\n b: 'see //z'}"
    assert parse_document(text, "it") == {"a": "http://x/y", "b": "see //z"}


def test_yaml_tags_give_only_json_values():
    text = "a: !!timestamp 2024-01-31\nb: !!set {x}\n&n 1: *n"
    assert parse_document(text, "it") == {"a": "2024-01-31", "b": {"x": None}, "1": 1}


def test_merges_that_double_at_each_line_are_refused_before_they_are_made():
    text = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
    with pytest.raises(UsageError, match="expand to over"):
        parse_document(text, "it")
