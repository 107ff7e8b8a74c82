"""Reading a text file as people save it, and writing one safely."""

import io
import json
import os
import shutil
import uuid
from pathlib import Path

from mcp_notebook.errors import UsageError

LARGEST_FILE = 256_000_000


def read_text(path: Path) -> str:
    """The text of a UTF-8 or UTF-16 file, without its BOM and with `\\n` for each line ending."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UsageError(f"{path} is over the limit of {LARGEST_FILE // 10**6} MB for a file.")
        data = path.read_bytes()
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except FileNotFoundError as error:
        raise UsageError(f"{path} does not exist. Paths start from {Path.cwd()}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from error


def check_writable(path: Path) -> None:
    """Checks the mode too: a rename would replace a read-only file, and root passes `os.access`."""
    if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise UsageError(f"{path} is write-protected. Choose another name, or make it writable.")


def write_atomically(path: Path, data: bytes, *, like: Path | None = None) -> None:
    """The path holds either the whole old file or the whole new one. A copy gets the mode of `like`."""
    try:
        if path.exists() and not path.is_file():  # a device such as /dev/stdout is written to, not replaced
            path.write_bytes(data)
            return
        check_writable(path)
        target = path.resolve()
        temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with temporary.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if like or target.exists():
                shutil.copymode(like or target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from error
