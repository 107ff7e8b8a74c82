import json
import subprocess
import sys

import pytest

from mcp_notebook import connect, declarations, disconnect, probe, run_typescript, save, tools
from mcp_notebook.errors import GenerationError, UsageError
from tests.support.python_checkers import CHECKERS, refused_by

CAUTION = "LibraryGetBookResult is inferred from 3 results"


@pytest.fixture
def recording(library, tmp_path):
    library.connect(record=tmp_path / "library.json")
    assert probe("library.list_books", "library.get_book").passed
    disconnect()
    return tmp_path / "library.json"


def test_a_recorded_probe_types_a_live_server(library, recording):
    library.connect()
    assert CAUTION not in declarations()
    for options in ({}, {"compact": True}, {"language": "python"}):
        assert "inferred from 3 results" in declarations(infer_from=recording, **options)
    assert "on_loan?: boolean;" in declarations(infer_from=recording)
    assert "due: unknown;" in declarations(infer_from=recording)  # it was only ever null
    tools.library.getBook(book_id=4101)
    assert "inferred from 4 results" in declarations("library.getBook", infer=True, infer_from=recording)


def test_a_server_connected_with_a_recording_is_typed_everywhere(library, recording):
    library.connect(infer_from=recording)
    book = tools.library.getBook
    assert all(CAUTION in text for text in (declarations(), book.typescript, book.python))
    assert all("onLoan?: boolean" in text for text in (declarations(), book.typescript))
    assert book.output_schema is None
    call = "(await tools.library.getBook({ bookId: 4102 }))"
    assert run_typescript(f"export default {call}.onLoan") is True
    with pytest.raises(GenerationError, match="titel"):
        run_typescript(f"{call}.titel")


@pytest.mark.parametrize("words", [["openapi"], ["docs"], ["types", "--client"]])
def test_each_export_takes_a_recording(library, recording, words):
    command = [
        sys.executable,
        "-m",
        "mcp_notebook",
        *words,
        "--infer-from",
        recording,
        "--",
        *library.command,
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert "on_loan" in done.stdout, done.stderr


def test_a_file_that_gives_nothing_is_refused(library, recording, tmp_path):
    connect("github", demo=True)
    with pytest.raises(UsageError, match="no call of any connected tool"):
        declarations(infer_from=recording)
    save("github", tmp_path / "empty.json")
    with pytest.raises(UsageError, match="holds no calls"):
        library.connect(infer_from=tmp_path / "empty.json")


@pytest.mark.parametrize("checker", CHECKERS)
def test_a_checker_knows_a_results_value_and_keys(library, recording, tmp_path, checker):
    def returning(name, **properties):
        output = {"type": "object", "properties": properties, "required": list(properties)}
        return {"name": name, "inputSchema": {"type": "object"}, "outputSchema": output}

    numbers, text = {"type": "array", "items": {"type": "integer"}}, {"type": "string"}
    declared = [returning("sheet", values=numbers, next_range=text), returning("ids", result=numbers)]
    (tmp_path / "s.json").write_text(json.dumps([*declared, returning("text", result=text)]))
    connect("s", tmp_path / "s.json")
    library.connect(infer_from=recording)
    right = [
        'assert_type(tools.s.sheet()["values"], list[int])',
        'assert_type(tools.s.sheet()["nextRange"], str)',
        'assert_type(tools.s.sheet().value["next_range"], str)',
        'assert_type((await tools.s.sheet.aio())["values"], list[int])',
        'assert_type(next(iter(tools.s.sheet.pages()))["values"], list[int])',
        "assert_type(tools.s.ids().value, list[int])",
        "assert_type(tools.s.ids()[0], int)",
        "assert_type(tools.s.ids.start().result()[0], int)",
        'tools.s.text()["it may hold JSON"]',
        'assert_type(tools.library.getBook(book_id=1)["title"], str)',
        'assert_type(tools.library.listBooks().value["books"][0]["id"], int)',
        'tools.library.search(words="x")["unknown"]',
    ]
    wrong = [
        'tools.s.sheet()["valuez"]',
        'tools.s.sheet().value["valuez"]',
        'tools.s.ids()["result"]',
        'tools.library.getBook(book_id=1)["titel"]',
    ]
    refused = refused_by(checker, tmp_path, declarations(language="python"), right + wrong)
    assert [(right + wrong)[at] for at in sorted(refused)] == wrong, refused
