"""The files that a script imports from around it, since an edit to one of them is an edit to the server."""

import ast
import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_RELATIVE_IMPORT = re.compile(rb"""\b(?:from|import|require)[\s(]*["'](\.\.?/[^"'\n]+)["']""")
_JAVASCRIPT_ENDINGS = ("", ".js", ".ts", "/index.js", "/index.ts")


def with_imports(script: Path) -> list[Path]:
    """The script, and what it imports directly or not. Installed packages are left out."""
    found = [Path(os.path.normpath(script))]
    for file in found:
        with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError):
            named = (
                _python_imports(file, script.parent) if file.suffix == ".py" else _javascript_imports(file)
            )
            normal = dict.fromkeys(Path(os.path.normpath(each)) for each in named)
            found += [each for each in normal if each.is_file() and each not in found]
    return found


def _python_imports(file: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _modules_along(root, alias.name)
        elif isinstance(node, ast.ImportFrom):
            folder = file.parent.joinpath(*[".."] * (node.level - 1)) if node.level else root
            for alias in node.names:
                yield from _modules_along(folder, f"{node.module or ''}.{alias.name}".lstrip("."))


def _modules_along(folder: Path, dotted_name: str) -> Iterator[Path]:
    for name in dotted_name.split("."):
        yield from (folder / f"{name}.py", folder / name / "__init__.py")
        folder /= name


def _javascript_imports(file: Path) -> Iterator[Path]:
    if file.suffix in (".js", ".mjs", ".cjs", ".ts") and "node_modules" not in file.parts:
        for name in map(os.fsdecode, _RELATIVE_IMPORT.findall(file.read_bytes())):
            yield from (file.parent / f"{name}{ending}" for ending in _JAVASCRIPT_ENDINGS)
            yield (file.parent / name).with_suffix(".ts")  # TypeScript names its imports as they are compiled
