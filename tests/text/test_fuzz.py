"""What is written to a file is what is read back. `MCP_NOTEBOOK_EXAMPLES=100000` makes this a long run."""

import json
import re

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from mcp_notebook.text.documents import read_document
from mcp_notebook.text.env_file import parse_env
from mcp_notebook.text.values import canonical

PIECES = [
    *"ab1 \t\n\xa0\\\"'#$:,{}[]=-&*!|>é🌍",
    *("//", "/*", "*/", ",]", "```", "${HOME}", "\\n", "null", "no", "1.10", "2024-01-31", "a://b"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
VALUES = st.recursive(
    TEXTS
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)
DOCUMENTS = st.dictionaries(TEXTS, VALUES, max_size=2).map(lambda rest: {"first": 1} | rest)
SPACES = st.sampled_from([" ", "\xa0"])


def loose_json(value, space):
    """With a comment and a trailing comma wherever one can stand."""
    if isinstance(value, dict):
        pairs = (f"{loose_json(k, space)}:{space}{loose_json(v, space)}, // it's\n" for k, v in value.items())
        return f"{{{space}{''.join(pairs)}}}"
    if isinstance(value, list):
        return "[" + "".join(f'{loose_json(item, space)},{space}/* " */' for item in value) + "]"
    return json.dumps(value, ensure_ascii=False)


def inline_toml(value, space):
    if isinstance(value, dict):
        return "{" + f",{space}".join(toml_pairs(value, space)) + "}"
    if isinstance(value, list):
        return "[" + f",{space}".join(inline_toml(item, space) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False)


def toml_pairs(table, space):
    return (f"{inline_toml(k, space)}{space}={space}{inline_toml(v, space)}" for k, v in table.items())


class Dumper(yaml.SafeDumper):
    """Quotes the text that could as well be a number, or syntax with a no-break space in it."""

    def represent_str(self, text):
        style = '"' if "\xa0" in text or text.strip("-")[:1].isdigit() else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


Dumper.add_representer(str, Dumper.represent_str)
WRITERS = {
    ".json": loose_json,
    ".toml": lambda document, space: "".join(f"{pair} # it's\n" for pair in toml_pairs(document, space)),
    ".yaml": lambda document, space: yaml.dump(document, Dumper=Dumper, allow_unicode=True, sort_keys=False),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("suffix", WRITERS)
@given(
    document=DOCUMENTS,
    space=SPACES,
    has_suffix=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_a_document_reads_back_unchanged(folder, suffix, document, space, has_suffix, encoding, newline):
    path = folder / f"file{suffix if has_suffix else ''}"
    path.write_text(WRITERS[suffix](document, space), encoding=encoding, newline=newline)
    assert canonical(read_document(path)) == canonical(document)


def quoted(value):
    if "'" not in value:
        return f"'{value}'"
    assume(not re.match(r"(?:\w:|\\)", value))  # which is read as a Windows path
    return json.dumps(value, ensure_ascii=False).replace("$", r"\$")


@given(values=st.dictionaries(st.sampled_from(["A", "b_2", "export"]), TEXTS), space=SPACES)
def test_a_quoted_variable_reads_back_unchanged(values, space):
    text = "".join(f'{name}={quoted(value)}{space}# it\'s "this"\n' for name, value in values.items())
    assert parse_env(text, ".env", {"HOME": "changed"}.get) == values
