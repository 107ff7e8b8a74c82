"""Expands the variables in a config's values, in whichever syntaxes its format has."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from mcp_notebook import masking
from mcp_notebook.client.locations import expand_home
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.formats import Syntax
from mcp_notebook.text.doors import by_door
from mcp_notebook.text.env_file import BRACED, parse_env
from mcp_notebook.text.files import read_text
from mcp_notebook.text.values import Json, JsonObject

Ask = Callable[[str, bool], str | None]
"""Given a prompt and whether the answer is a password. `None` means that nobody could be asked."""
Lookup = Callable[[str], str | None]

_PATTERNS: dict[Syntax, str] = {
    "${{}}": r"\$\{\{\s*(?P<secret>(?:secrets|inputs)\.[\w./-]+)\s*\}\}",
    "${}": rf"\$\{{(?![{{}}])(?P<braced>{BRACED})\}}",
    "{}": r"\{(?P<prefixed>(?:env|file):[^{}]+)\}",
    "$env:": r"\$env:(?P<shell>[A-Za-z_]\w*)",
    "$": r"\$(?P<bare>[A-Za-z_]\w*)",
}


def from_environment(name: str) -> str:
    if (value := variable_if_set(name)) is None:
        how = by_door("in os.environ", "with %env", "in your shell")
        raise UsageError(f"The environment variable {name} is not set. Set it {how}, and try again.")
    return value


def variable_if_set(name: str) -> str | None:
    if not name.isprintable() or name not in os.environ:
        return None
    masking.note_variable(name, os.environ[name])
    return os.environ[name]


def read_env_file(path: Path) -> dict[str, str]:
    values = parse_env(read_text(path), str(path), variable_if_set)
    for name, value in values.items():
        masking.note_variable(name, value)
    return values


class Variables:
    """`workspace` is the folder being worked in, and `folder` the one that holds the config."""

    def __init__(
        self, syntaxes: tuple[Syntax, ...], workspace: Path, folder: Path, inputs: Json, ask: Ask
    ) -> None:
        self.workspace = workspace
        self.included: list[Path] = []
        """The files that `{file:…}` has named so far."""
        self._folder = folder
        self._pattern = re.compile("|".join(_PATTERNS[syntax] for syntax in syntaxes) or "(?!)")
        listed = inputs if isinstance(inputs, list) else []
        self._inputs: dict[str, JsonObject] = {str(i.get("id")): i for i in listed if isinstance(i, dict)}
        self._ask = ask
        self._answers: dict[str, str] = {}

    def expand(self, text: str, own: Lookup = lambda name: None) -> str:
        """`own` gives an entry's own variables, which come before the environment's."""
        return self._pattern.sub(lambda match: self._value(match, own), text)

    def _value(self, match: re.Match[str], own: Lookup) -> str:
        reference = match[match.lastgroup or 0]
        if match.lastgroup == "secret":
            kind, _, name = reference.partition(".")
            return self._input(name) if kind == "inputs" else self._secret(name)
        folders = {
            "workspaceFolder": str(self.workspace),
            "workspaceRoot": str(self.workspace),
            "workspaceFolderBasename": self.workspace.name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }
        if reference in folders:
            return folders[reference]
        if reference.startswith("input:"):
            return self._input(reference.removeprefix("input:"))
        if reference.startswith("file:"):
            self.included.append(file := self._folder / expand_home(reference.removeprefix("file:")))
            return read_text(file).strip()
        name, has_default, default = reference.removeprefix("env:").partition(":-")
        if not re.fullmatch(r"[\w.()]+", name):
            raise UsageError(f"{match[0]} is a kind of variable that only its own client can fill in.")
        names_environment = reference.startswith("env:") or match.lastgroup == "shell"
        value = None if names_environment else own(name)
        if value is None:
            value = str(Path.cwd()) if name == "PWD" else variable_if_set(name)
        if has_default and not value:
            return self.expand(default, own)
        return from_environment(name) if value is None else value

    def _secret(self, name: str) -> str:
        files = (self._folder / ".env", self.workspace / ".env", self.workspace / ".continue" / ".env")
        stored = {k: v for file in files if file.is_file() for k, v in read_env_file(file).items()}
        value = stored[name] if name in stored and name not in os.environ else from_environment(name)
        masking.add_secret(value, name)
        return value

    def _input(self, name: str) -> str:
        if name not in self._answers:
            declared = self._inputs.get(name, {})
            is_password = bool(declared.get("password")) or masking.is_sensitive(name)
            prompt = f"{declared.get('description') or name}: "
            answer = self._ask(prompt, is_password) or declared.get("default")
            if answer is None:
                raise UsageError(
                    f"The input {name} needs an answer, and none was given. "
                    "Where nobody can be asked, write ${env:NAME} in its place."
                )
            if is_password:
                masking.add_secret(str(answer), name)
            self._answers[name] = str(answer)
        return self._answers[name]
