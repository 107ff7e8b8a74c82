import pytest

from mcp_notebook.errors import UsageError
from mcp_notebook.text.env_file import parse_env

OUTSIDE = {"HOST": "example.com", "EMPTY": ""}


def parsed(text):
    return parse_env(text, ".env", OUTSIDE.get)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("ab$cd", "ab$cd"),
        ("'ab${HOST}cd'", "ab${HOST}cd"),
        (r"'\\server\new\'", "\\\\server\\new\\"),
        (r"'it\'s'", "it's"),
        ("a#b # a comment", "a#b"),
        ("#fff", "#fff"),
        (" # only a comment", ""),
        ("  two words  ", "two words"),
        ("it's", "it's"),
        ("a=b==", "a=b=="),
        ("10\xa0km", "10\xa0km"),
        (r"C:\temp\new", r"C:\temp\new"),
        (r'"C:\temp\new"', r"C:\temp\new"),
        (r'"C:\\temp\\new"', r"C:\temp\new"),
        (r'"one\ntwo \"2\" \${HOST} \d"', 'one\ntwo "2" ${HOST} \\d'),
        ('"one\n# two" # a comment', "one\n# two"),
        (r'"say \" #1"', 'say " #1'),
        (r'"C:\temp\"', "C:\\temp\\"),
        ('{"a": {"b": 1}}', '{"a": {"b": 1}}'),
        ("https://${HOST}/", "https://example.com/"),
        ("${EMPTY}", ""),
        ("${UNSET:-${EMPTY:-${HOST}}/x}", "example.com/x"),
        ("${HOST:-${UNSET}}", "example.com"),
        ("p${!}w", "p${!}w"),
    ],
)
def test_a_value_arrives_as_it_was_meant(written, value):
    assert parsed(f"# settings\n\nexport A={written}\nB = 'next'\n") == {"A": value, "B": "next"}


def test_an_earlier_line_comes_before_the_environment_and_is_not_expanded_twice():
    assert parsed("HOST='${x}'\nURL=${HOST}/") == {"HOST": "${x}", "URL": "${x}/"}


def test_an_unset_variable_is_an_error_that_names_it_and_its_line():
    with pytest.raises(UsageError, match=r"\.env, line 3: the variable UNSET is not set"):
        parsed('A="one\ntwo"\nB=${UNSET}')


@pytest.mark.parametrize("line", ["TOKEN: hunter2", "hunter2", "TOKEN='hunter2", 'TOKEN="hunter"2'])
def test_a_line_that_is_no_assignment_is_refused_without_being_shown(line):
    with pytest.raises(UsageError, match="line 2: expected NAME=value") as raised:
        parsed(f"A=1\n{line}\nB=2")
    assert "hunter" not in str(raised.value)
