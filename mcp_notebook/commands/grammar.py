"""The options that magics and commands have in common."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn, get_args

from mcp_notebook.connections.targets import HttpTransport, Protocol, SignIn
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


def add_connection_options(parser: Parser) -> None:
    add = parser.add_argument_group("connecting").add_argument
    add("--demo", action="store_true", help="the built-in offline issue tracker")
    add("--config", nargs="?", const="", metavar="FILE", help="the servers in another client's config")
    add(
        "--env",
        action="append",
        default=[],
        metavar="K[=V]",
        help="a variable for a command; K alone passes yours on",
    )
    add("--env-file", metavar="FILE", help="variables for a command, from a .env file")
    add("--cwd", metavar="DIR", help="where a command runs")
    add("--container", metavar="NAME", help="run the command in this container, by docker exec -i")
    add("--header", action="append", default=[], metavar='"K: V"', help="an HTTP header for a URL")
    add("--transport", choices=get_args(HttpTransport), default="auto", help="auto tries http, then sse")
    add("--oauth", choices=get_args(SignIn), default="auto", help="how to sign in to a URL")
    add("--keep-tokens", action="store_true", help="keep OAuth tokens on disk, for later kernels")
    add("--protocol", choices=get_args(Protocol), default="auto", help="legacy is 2025-11-25 or older")
    add("--timeout", type=float, metavar="SECONDS", help="for connecting, and for each call (60)")
    add("--include", action="append", default=[], metavar="TOOL", help="only these tools; takes * and commas")
    add("--exclude", action="append", default=[], metavar="TOOL", help="not these tools")


def add_type_options(parser: Parser) -> None:
    parser.add_argument(
        "--properties", choices=("camel", "wire"), help="how TypeScript names properties (camel)"
    )
    parser.add_argument(
        "--infer", action="store_true", help="infer missing result types from recorded results"
    )


def add_call_options(parser: Parser) -> None:
    parser.add_argument("--json", metavar="OBJECT", help="all the arguments at once; flags are added to it")
    parser.add_argument(
        "--format", choices=("text", "json"), help="print the result's text, or its data as JSON"
    )


def add_script_options(parser: Parser) -> None:
    parser.add_argument("--check", action="store_true", help="only type-check")
    for kind in GRANTS:
        parser.add_argument(
            f"--allow-{kind}", metavar="LIST", help=f"Deno's --allow-{kind}, alone or with =LIST"
        )


def granted(options: Options) -> dict[str, str]:
    return {kind: scope for kind in GRANTS if (scope := getattr(options, f"allow_{kind}")) is not None}


def add_save_options(parser: Parser) -> None:
    parser.add_argument("--calls", action="store_true", help="add the recorded calls, for replay")
    parser.add_argument("--force", action="store_true", help="overwrite a file that is not a snapshot")
