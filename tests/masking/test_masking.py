import json
import shlex

import nbformat
import pytest
from nbclient import NotebookClient

from mcp_notebook import connect, declarations, masking, tools
from mcp_notebook.masking.recognising import secrets_in_value
from tests.support.http_servers import unruly_http
from tests.support.tools import STRING, catalog_of, cli, exported, obj, unruly


@pytest.mark.parametrize(
    ("name", "value", "secrets"),
    [
        ("GITHUB_TOKEN", "abcdefgh", ["abcdefgh"]),
        ("GITHUB_TOKEN", "abcdefg", []),
        ("REGION", "north-by-northwest", []),
        ("Authorization", "Bearer abcdefgh", ["abcdefgh"]),
        ("DATABASE_URL", "postgres://me:abcdefgh@db/x", ["abcdefgh"]),
        ("", "https://example.com/mcp?api_key=abcdefgh&region=northwest", ["abcdefgh"]),
        ("GITHUB_PAT", "abcdefgh", ["abcdefgh"]),
        ("PATH", "/usr/local/bin", []),
        ("AUTHOR", "abcdefgh", []),
        ("DB", "redis://:p@ss/word@db:6379/0", ["p@ss/word"]),
        ("DB", "Server=db;User Id=me;Password='ab;cd efgh';", ["ab;cd efgh"]),
        ("HEADERS", '{"Authorization": "Bearer abcdefgh", "Version": "2022-06-28"}', ["abcdefgh"]),
        ("Cookie", "a=abcdefgh", ["a=abcdefgh", "abcdefgh"]),
    ],
)
def test_what_counts_as_a_secret(name, value, secrets):
    assert list(dict.fromkeys(masking.Redactor().learn(secrets_in_value(name, value)))) == secrets


@pytest.mark.parametrize(
    ("value", "is_hidden"),
    [
        ("x7Kq9ZpL2mWv", True),
        ("0123456789abcdef0123", True),
        ("https://hooks.example.com/T0A1/B2C3/x7Kq9ZpL", True),
        ("/home/me/data", False),
        ("C:\\Users\\me", False),
        ("1234567890", False),
        ("eu-central-1", False),
        ("production", False),
        ("https://example.com/api/v2", False),
    ],
)
def test_a_variable_of_any_name_is_a_secret_unless_it_is_plainly_not(value, is_hidden):
    masking.note_variable("SETTING", value)
    assert masking.mask(value).endswith("***") == is_hidden


def test_a_secret_is_masked_however_it_is_escaped_and_wherever_text_is_cut():
    masking.add_secret('pa"ss/wörd!')
    assert masking.mask(json.dumps('x pa"ss/wörd!') + " pa%22ss%2Fw%C3%B6rd%21") == '"x ***" ***'
    assert not any("pa" in masking.shorten('xxxxx pa"ss/wörd!' + "x" * 50, limit) for limit in range(2, 40))


@pytest.mark.parametrize(
    "spelt",
    [r"a&b/ö\"😀\\zz", r"a\u0026b\/\u00F6\u0022\ud83d\ude00\\zz"],
    ids=["as Python writes it", "as Go, PHP and .NET do"],
)
def test_a_secret_is_masked_in_json_within_json(spelt):
    masking.add_secret(json.loads(f'"{spelt}"'))
    text = f'{{"pw": "{spelt}"}}'
    assert masking.mask(text) == '{"pw": "***"}'
    assert masking.mask(json.dumps(text)) == json.dumps('{"pw": "***"}')
    assert not any("a\\" in masking.shorten(text + "x" * 999, limit) for limit in range(2, 60))


def test_a_saved_notebook_holds_no_trace_of_its_tokens(tmp_path, monkeypatch):
    monkeypatch.setenv("HEADER_VALUE", "sesame-in-a-header")
    monkeypatch.setenv("OTHER_KEY", "sesame-in-a-variable")
    (tmp_path / ".env").write_text("API_TOKEN=sesame-in-a-file\n")
    with unruly_http("old") as server:
        server.unruly.tools[0]["description"] = "Called with sesame-in-a-header."
        cells = [
            "%load_ext mcp_notebook\nimport os",
            f'%mcp_connect web {server.url} --header "Authorization: Bearer ${{HEADER_VALUE}}"',
            f"%mcp_connect u --env-file .env --env OTHER_KEY {shlex.join(unruly())}",
            "tools.u.env()",
            "tools.u.complain()",
            "tools.web.echo(said=os.environ['HEADER_VALUE'])",
            "tools.web.echo",
            "%mcp_types",
            "%%mcp_ts\nconsole.log(await tools.u.env());",
            "%mcp_call u.env --format json",
            "%mcp_log --messages",
            "%mcp_save u saved.json --calls",
            "tools.u.die()",
        ]
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        NotebookClient(
            notebook, timeout=90, allow_errors=True, resources={"metadata": {"path": tmp_path}}
        ).execute()
    errors = [
        output.ename for cell in notebook.cells for output in cell.outputs if output.output_type == "error"
    ]
    stored = nbformat.writes(notebook) + (tmp_path / "saved.json").read_text()
    assert errors == ["ConnectionLost"]
    assert "sesame" not in stored
    assert all(
        trace in stored
        for trace in (
            "[stderr] token is ***",
            "[log] warning: disk is full",
            "Called with ***",
            "widget-state",
        )
    )


@pytest.mark.parametrize("form", ["typescript", "client", "sdk", "compact", "python"])
def test_masking_changes_only_the_comments_of_generated_code(form):
    def written(said):
        text = f'{said}/ }}; run(); /* {said}""" \\{said}'
        inner = obj(a=STRING | {"default": text}) | {"description": text}
        return exported(form, catalog_of(obj(x=inner), description=text))

    expected = written("***")  # which is escaped as any other text is
    masking.add_secret("tok_0123456789")
    assert written("tok_0123456789") == expected


def test_a_password_that_is_also_a_name_leaves_the_name_alone(tmp_path):
    definition = {"name": "postgres_query", "inputSchema": obj(postgres={"enum": ["postgres", "mysql"]})}
    (tmp_path / "tools.json").write_text(json.dumps(definition))
    connect("postgres", tmp_path / "tools.json")
    before = declarations()
    masking.note_words(["postgresql://me:postgres@localhost/db"])
    connect("postgres", tmp_path / "tools.json")
    assert declarations() == before
    assert "postgres.postgresQuery" in repr(tools)
    assert masking.printable("cannot reach me:postgres@localhost") == "cannot reach me:***@localhost"


def test_a_snapshot_made_with_such_a_password_equals_its_server(tmp_path):
    source = ["--name", "complain", "--env", "PASSWORD=complain", "--", *unruly()]
    assert cli("save", tmp_path / "s.json", *source).returncode == 0
    assert '"name": "complain"' in (tmp_path / "s.json").read_text()
    assert cli("diff", tmp_path / "s.json", "--fail-on", "any", *source).returncode == 0


def test_a_save_says_how_many_values_it_masked(kernel):
    kernel.run(f"%mcp_connect u --env API_TOKEN=hunter2hunter2 {shlex.join(unruly())}")
    kernel.run("tools.u.echo(key='hunter2hunter2', stars='***');")
    # Once in the arguments, and once in the result.
    assert "Masked 2 secret values." in kernel.run("%mcp_save u saved.json --calls").text
