"""The images, sounds and embedded files in a result."""

import base64
import builtins
import mimetypes
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask, printable, well_formed
from mcp_notebook.results.resources import resource_text
from mcp_notebook.text.values import JsonObject

_UNSAFE_IN_A_NAME = re.compile(r"[^\w.,()+ -]")
_LONGEST_STEM = 60


@dataclass(frozen=True, slots=True, repr=False)
class File:
    name: str
    """The end of its URI, made safe to use as a file's name. Without a URI, such as `image.png`."""
    mime_type: str
    _content: str
    _is_base64: bool

    @property
    def text(self) -> str | None:
        """`None` unless it came as text, or its media type says that it is text."""
        key = "blob" if self._is_base64 else "text"
        return resource_text({"mimeType": self.mime_type, key: self._content})

    @property
    def bytes(self) -> builtins.bytes:
        if not self._is_base64:
            return well_formed(self._content).encode()
        try:
            return base64.b64decode("".join(self._content.split()), validate=True)
        except ValueError as error:
            raise UsageError(f"The server's {self.name} is not valid base64. See .content.") from error

    def save(self, path: str | os.PathLike[str] = ".") -> Path:
        """Write it to a file, or into a folder under its own name. Returns where it is."""
        content, target = self.bytes, Path(path).expanduser()
        is_folder = target.is_dir() or os.fspath(path).endswith(("/", os.sep))
        target = target / self.name if is_folder else target
        try:
            # The server chose that name, so it must not cost a file of the user's.
            if is_folder and target.exists() and target.read_bytes() != content:
                raise UsageError(f"{target} exists. To replace it, pass that whole path.")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        except OSError as error:
            raise UsageError(f"Could not write {target}: {error.strerror}.") from error
        return target

    def __repr__(self) -> str:
        return printable(mask(f"<file {self.name}, {self.mime_type}>"))


def files_in(blocks: Iterable[JsonObject]) -> list[File]:
    files: dict[str, File] = {}
    for block in blocks:
        is_media = block.get("type") in ("image", "audio")
        item = block if is_media else block.get("resource")
        if not isinstance(item, dict):
            continue
        key = next((key for key in ("data", "blob", "text") if isinstance(item.get(key), str)), None)
        if key is None:
            continue
        name = _name_in(str(item.get("uri", ""))) or PurePosixPath(block["type"] if is_media else "file")
        unknown = "text/plain" if key == "text" else "application/octet-stream"
        mime_type = str(item.get("mimeType") or mimetypes.guess_type(name.name)[0] or unknown)
        stem = name.stem[:_LONGEST_STEM]
        suffix = name.suffix[:10] or _suffix_for(mime_type)
        free = f"{stem}{suffix}"
        while free.casefold() in files:
            free = f"{(stem := f'{stem}-{len(files) + 1}')}{suffix}"
        files[free.casefold()] = File(free, mime_type, item[key], key != "text")
    return list(files.values())


def _suffix_for(mime_type: str) -> str:
    """Python's table lacks common types such as `audio/wav`, whose subtype is their suffix."""
    essence = mime_type.partition(";")[0].strip().lower()
    media = re.fullmatch(r"(?:image|audio|video)/(?:x-)?([a-z0-9]{2,5})", essence)
    return mimetypes.guess_extension(essence) or (f".{media[1]}" if media else "")


def _name_in(uri: str) -> PurePosixPath | None:
    last = re.split(r"[/\\:]", unquote(re.split(r"[?#]", uri)[0]).rstrip("/"))[-1]
    name = _UNSAFE_IN_A_NAME.sub("_", last).strip(". ").lstrip("-")
    return PurePosixPath(name) if name else None
