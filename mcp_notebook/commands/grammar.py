"""The parser that magics and commands have in common."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from mcp_notebook.errors import UsageError
from mcp_notebook.gateway.permissions import GRANTS

Options = argparse.Namespace


class Parser(argparse.ArgumentParser):
    """Raises where argparse would exit."""

    stray_words_advice = ""

    def __init__(self, prog: str, description: str = "", **settings: Any) -> None:
        settings.setdefault("add_help", not prog.startswith("%"))
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, description=description, allow_abbrev=False, formatter_class=formatter, **settings
        )

    def error(self, message: str) -> NoReturn:
        help_request = f"{self.prog}?" if self.prog.startswith("%") else f"{self.prog} --help"
        advice = self.stray_words_advice if message.startswith("unrecognized") else ""
        raise UsageError(f"{message[0].upper()}{message[1:]}\n{f'{advice} See {help_request}'.strip()}")

    @property
    def options(self) -> list[str]:
        return list(self._option_string_actions)

    def add_words(self) -> None:
        """All that is no flag is read as `words`, which `fill` then names."""
        self.add_argument("words", nargs="*", help=argparse.SUPPRESS)

    def fill(self, slots: Sequence[str], words: Sequence[str]) -> dict[str, Any]:
        if missing := slots[len(words) :]:
            self.error(f"give {' and '.join(missing)} too" if words else f"give {' and '.join(missing)}")
        if extra := words[len(slots) :]:
            self.error(f"unrecognized arguments: {' '.join(extra)}")
        return dict(zip(slots, words, strict=True))

    def read(self, words: Sequence[str]) -> Options:
        # As with Deno, a grant's list follows `=`, so that a bare grant cannot swallow the next word.
        grants = {f"--allow-{kind}" for kind in GRANTS}
        return self.parse_intermixed_args([f"{word}=" if word in grants else word for word in words])

    def positionals(self, words: Sequence[str]) -> list[int]:
        """Where the words are that are neither our options nor their values."""
        found, is_value = [], False
        for at, word in enumerate(words):
            if is_value:
                is_value = False
            elif word.startswith("-") and word != "--":
                action = self._option_string_actions.get(word)
                is_value = action is not None and action.nargs != 0
            else:
                found.append(at)
        return found
