"""Reading a resource: its contents, and the variables of its template."""

import base64

import pytest

from mcp_notebook import connect, servers
from mcp_notebook.errors import UsageError
from tests.support.scripted import result, scripted_over


def blob(content, mime_type, uri="a://b"):
    return {"uri": uri, "mimeType": mime_type, "blob": base64.b64encode(content).decode()}


@pytest.fixture
def scripted():
    with scripted_over("json") as scripted:
        scripted.capabilities["resources"] = {}
        scripted.answers["resources/read"] = lambda p: result(contents=[{"uri": p["uri"], "text": p["uri"]}])
        connect("s", scripted.source)
        yield scripted


def read(scripted, *contents):
    scripted.answers["resources/read"] = result(contents=contents)
    return servers["s"].resources.read("a://b")


@pytest.mark.parametrize("texts", [("One", "Two"), ('{"n": 1}', '{"n": 2}')])
def test_several_contents_keep_their_uris(scripted, texts):
    uris = ["a://b/first.md", "a://b/second.md"]
    found = read(scripted, *({"uri": uri, "text": text} for uri, text in zip(uris, texts, strict=True)))
    assert found.text == "\n".join(texts)
    assert [block["resource"]["uri"] for block in found.content] == uris
    assert [(file.name, file.text) for file in found.files] == [
        ("first.md", texts[0]),
        ("second.md", texts[1]),
    ]
    assert repr(found).splitlines() == [uris[0], texts[0], uris[1], texts[1]]
    assert all(uri in found._repr_html_() for uri in uris)


@pytest.mark.parametrize(
    ("content", "mime_type", "value"),
    [
        ("Grüße".encode(), "text/plain", "Grüße"),
        ("Grüße".encode("latin-1"), 'Text/CSV; charset="ISO-8859-1"', "Grüße"),
        ("Grüße".encode("utf-16"), "text/plain;charset=utf-16", "Grüße"),
        (b'\xef\xbb\xbf{"n": 1}', "application/ld+json", {"n": 1}),
    ],
)
def test_a_blob_of_text_is_read_as_text_and_keeps_its_bytes(scripted, content, mime_type, value):
    found = read(scripted, blob(content, mime_type))
    assert (found.value, found.files[0].bytes) == (value, content)


@pytest.mark.parametrize(
    ("content", "mime_type"),
    [
        (b"\xff\xfe\xfd", "text/plain"),
        (b"a", "text/plain; charset=none"),
        (b"<svg/>", "image/svg+xml"),
        (b"a", None),
    ],
)
def test_any_other_blob_stays_a_file(scripted, content, mime_type):
    found = read(scripted, blob(content, mime_type))
    assert (found.text, found.files[0].text, found.files[0].bytes) == ("", None, content)


@pytest.mark.parametrize(
    ("template", "given"),
    [("f:///{+path}", {}), ("f:///{name,path}", {"name": "a"}), ("f:///{path}", {"path": None})],
)
def test_a_variable_that_would_leave_a_hole_is_required(scripted, template, given):
    with pytest.raises(UsageError, match=r"read\(uri, path=…\)"):
        servers["s"].resources.read(template, **given)
    assert scripted.params_of("resources/read") == []


def test_a_variable_with_its_own_separator_is_optional(scripted):
    found = servers["s"].resources.read("f:///{+path}{?rev,lines}", path="a/b", rev=None)
    assert found.text == "f:///a/b"
