"""`result.files`."""

import pytest

from mcp_notebook import Result
from mcp_notebook.errors import UsageError

IMAGE = {"type": "image", "mimeType": "image/png", "data": "AAEC\nAw=="}


def embedded(uri, **body):
    return {"type": "resource", "resource": {"uri": uri, **body}}


def files(*blocks):
    return Result({"content": list(blocks)}).files


def test_each_image_sound_and_embedded_file_is_one():
    found = files(
        {"type": "text", "text": "Exported."},
        IMAGE,
        IMAGE,
        {"type": "audio", "mimeType": "audio/mpeg", "data": ""},
        embedded("file:///out/Q1%20sales.csv?v=2", text="é"),
        {"type": "resource_link", "uri": "file:///elsewhere.txt"},
    )
    assert [(file.name, file.mime_type, file.bytes) for file in found] == [
        ("image.png", "image/png", b"\0\1\2\3"),
        ("image-2.png", "image/png", b"\0\1\2\3"),
        ("audio.mp3", "audio/mpeg", b""),
        ("Q1 sales.csv", "text/csv", "é".encode()),
    ]


@pytest.mark.parametrize(
    "uri", ["file:///a/..%2F..%2Fup.txt", "x://..\\..\\up.txt", "x://a/..", "x://.bashrc", "x://a%00b"]
)
def test_a_name_from_the_server_stays_in_the_folder_and_in_sight(uri, tmp_path):
    path = files(embedded(uri, text="x"))[0].save(tmp_path)
    assert (path.parent, path.name.startswith("."), path.read_text()) == (tmp_path, False, "x")


def test_only_a_name_that_the_user_chose_replaces_a_file(tmp_path):
    (tmp_path / "image.png").write_text("mine")
    with pytest.raises(UsageError, match=r"image\.png exists"):
        files(IMAGE)[0].save(tmp_path)
    assert (tmp_path / "image.png").read_text() == "mine"
    assert files(IMAGE)[0].save(tmp_path / "image.png").read_bytes() == b"\0\1\2\3"
    assert files(IMAGE)[0].save(f"{tmp_path}/new/") == tmp_path / "new" / "image.png"


def test_broken_base64_is_said_and_writes_nothing(tmp_path):
    with pytest.raises(UsageError, match="not valid base64"):
        files(IMAGE | {"data": "<html>"})[0].save(tmp_path)
    assert list(tmp_path.iterdir()) == []
