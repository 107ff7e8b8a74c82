"""`%mcp_check`, and `check` in CI."""

import json

import pytest

from tests.support.tools import STRING, cli, obj

GOOD = {"name": "good", "description": "Finds a word.", "inputSchema": obj(word=STRING)}
UNDESCRIBED = [{"name": f"t{n}", "inputSchema": obj()} for n in range(5)]
REFUSED = {"name": "<b>old</b>", "description": "Takes a.", "inputSchema": obj(a={"type": "array"})}


def saved(folder, *tools):
    (folder / "shop.json").write_text(json.dumps({"tools": tools}))
    return folder / "shop.json"


def test_the_report_folds_repeats_and_keeps_a_servers_words_as_text(kernel, tmp_path):
    kernel.run(f"%mcp_connect shop {saved(tmp_path, GOOD, REFUSED, *UNDESCRIBED)}")
    cell = kernel.run("%mcp_check")
    assert "✗ Gemini refuses 1 tool: <b>old</b>" in cell.text
    assert "✗ OpenAI, Gemini: an array has no items  [array-items]" in cell.text
    assert cell.text.count("the tool has no description") == 1
    assert "and 2 more, in 5 tools in all" in cell.text
    assert ("█" in cell.text, "<b>old" in cell.html) == (True, False)


def test_the_report_is_data_too_and_can_fail_a_cell(kernel, tmp_path):
    kernel.run(f"%mcp_connect shop {saved(tmp_path, GOOD, UNDESCRIBED[0])}")
    code = (
        "report = %mcp_check --fail-on error\nprint([f.rule for f in report.findings], list(report.tokens))"
    )
    assert kernel.run(code).text == "['missing-description'] ['good', 't0']"
    assert "t0 at /description" in kernel.attempt("%mcp_check --fail-on warning").error
    assert "Nothing found" in kernel.run("%mcp_check shop.good --for claude").text


def test_with_nothing_connected_it_says_so(kernel):
    assert "Nothing is connected" in kernel.attempt("%mcp_check").error


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("", 0),
        ("--fail-on warning", 1),
        ("--for openai-strict", 1),
        ("--max-tokens 10", 1),
        ("--for nobody", 2),
    ],
)
def test_the_status_says_whether_the_check_failed(tmp_path, options, status):
    assert cli("check", saved(tmp_path, GOOD, UNDESCRIBED[0]), *options.split()).returncode == status


def test_a_server_with_no_tools_fails(tmp_path):
    done = cli("check", saved(tmp_path))
    assert (done.returncode, "there are no tools to check  [no-tools]" in done.stdout) == (1, True)


def test_json_has_every_tool_and_finding(tmp_path):
    report = json.loads(cli("check", saved(tmp_path, GOOD, *UNDESCRIBED), "--format", "json").stdout)
    assert [list(tool) for tool in report["tools"]] == [["name", "tokens"]] * 6
    assert len(report["findings"]) == 5
    assert report["findings"][0] == {
        "tool": "t0",
        "pointer": "/description",
        "rule": "missing-description",
        "severity": "warning",
        "provider": None,
        "message": "the tool has no description",
        "fix": "Say what it does, and when to use it.",
    }
