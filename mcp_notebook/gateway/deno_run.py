"""A script, and Deno set up for it in a scratch folder."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mcp_notebook.client.addresses import LARGEST_MESSAGE
from mcp_notebook.client.loop import keep
from mcp_notebook.client.process import STDERR, STDOUT, Process
from mcp_notebook.gateway import permissions
from mcp_notebook.masking import mask, plain
from mcp_notebook.targets.typescript.deno import deno_binary, deno_environment
from mcp_notebook.text.values import JsonObject

Line = tuple[int, str]
"""A stream's number, and a line of it."""


@dataclass(frozen=True, slots=True)
class Script:
    source: str
    path: Path | None = None
    """Where it is saved, unless it is a cell or a string."""
    inputs: JsonObject = field(default_factory=dict)
    wants_export: bool = False
    granted: Mapping[str, str] = field(default_factory=dict)
    first_line: int = 1
    """The number that its first line has for its author. In a cell, the magic itself is line 1."""

    @property
    def label(self) -> str:
        return str(self.path or "script")

    def place(self, line: int) -> str:
        return f"{self.path}:{line}" if self.path else f"line {line + self.first_line - 1}"


class DenoRun:
    def __init__(self, script: Script, gateway_url: str, folder: Path) -> None:
        self.script = script
        self.folder = folder
        self._url = gateway_url
        # Declarations go last, so that the script's lines keep their numbers.
        declared = (
            f'declare const {n}: import("{folder.as_uri()}/inputs.ts").Inputs["{n}"];' for n in script.inputs
        )
        self.text = "\n".join([script.source, *declared, "export {};"])
        self.path = script.path.resolve() if script.path else folder / "cell" / "cell.ts"
        imports = {"toolscript": f"{gateway_url}/runtime/tools.ts"}
        if script.path is None:
            self.path.parent.mkdir()
            self.path.write_text(self.text, encoding="utf-8")
            # A cell's `./lib.ts` is in the current folder.
            imports[f"{self.path.parent.as_uri()}/"] = f"{Path.cwd().as_uri().removesuffix('/')}/"
            imports[self.path.as_uri()] = self.path.as_uri()
        # In a file, since a command line would show the secret to every user of the machine.
        (folder / "imports.json").write_text(json.dumps({"imports": imports}), encoding="utf-8")

    def flags(self, modules: Sequence[Path] = ()) -> dict[str, str]:
        """Deno's flag for each permission. The script and `modules` may always be read."""
        return permissions.deno_flags(self.script.granted, self._url, [self.path, *modules])

    def tidy(self, text: str) -> str:
        """Something that Deno printed, masked, and with places as the script's author knows them."""
        if "file:" in text:
            uri = self.path.as_uri()
            if self.script.path is None:
                frame = rf"(?:async )?{re.escape(uri)}:(\d+):\d+"
                text = re.sub(frame, lambda at: self.script.place(int(at[1])), text)
            text = text.replace(uri, self.script.label)
        return mask(plain(text))

    async def capture(self, command: str, *arguments: str) -> tuple[int | None, str]:
        """The status and the output of a command that reads the script's imports, and runs nothing."""
        printed: list[str] = []

        async def collect(lines: list[Line]) -> None:
            printed.extend(text for _, text in lines)

        status = await self.stream([command, self.flags()["import"], *arguments], b"", collect)
        return status, "\n".join(printed)

    async def stream(
        self, arguments: list[str], given: bytes, on_lines: Callable[[list[Line]], Awaitable[None]]
    ) -> int | None:
        """Deno's exit status. It prints no faster than `on_lines` takes its output."""
        granted = self.script.granted
        command, *rest = arguments
        options = ["--quiet", "--no-config", "--no-lock", f"--import-map={self.folder / 'imports.json'}"]
        options += [] if "import" in granted else ["--no-npm"]
        env = permissions.environment(granted, self._url) | deno_environment(str(self.folder / "cache"))
        process = await _PacedProcess().start([deno_binary(), command, *options, *rest], env, None)
        try:
            process.write(given)
            process.close_input()
            while lines := await process.next_lines():
                await on_lines(lines)
        finally:
            await asyncio.shield(keep(asyncio.create_task(process.stop(grace=0))))
        return process.status


class _PacedProcess(Process):
    """Leaves further output in the pipe until what came has been taken, which holds the writer back."""

    def __init__(self) -> None:
        super().__init__(self._add, {STDOUT: LARGEST_MESSAGE, STDERR: LARGEST_MESSAGE})
        self._lines: list[Line] = []
        self._news = asyncio.Event()
        self._paused: list[asyncio.ReadTransport] = []
        self.ended.add_done_callback(lambda _: self._news.set())

    async def next_lines(self) -> list[Line]:
        """Empty at the end of output."""
        self._resume()
        while not (self._lines or self.ended.done()):
            self._news.clear()
            await self._news.wait()
        lines, self._lines = self._lines, []
        return lines

    def _add(self, stream: int, line: bytes) -> None:
        self._lines.append((stream, line.decode(errors="replace")))

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        super().pipe_data_received(fd, data)
        if self._lines:
            self._news.set()
        pipe = self._transport.get_pipe_transport(fd)
        if self._lines and self.status is None and isinstance(pipe, asyncio.ReadTransport):
            pipe.pause_reading()
            self._paused.append(pipe)

    def process_exited(self) -> None:
        self._resume()  # its last output is waited for only briefly
        super().process_exited()

    def _resume(self) -> None:
        while self._paused:
            self._paused.pop().resume_reading()
