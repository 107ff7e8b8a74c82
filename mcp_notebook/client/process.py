"""A child process whose output arrives by lines, and which leaves nothing behind."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Self, cast

from mcp_notebook.client import batch_files

if sys.platform == "win32":
    from mcp_notebook.client import windows as watchdog
else:
    from mcp_notebook.client import watchdog

STDOUT, STDERR = 1, 2
# After an exit, how long output may still trickle in. A grandchild can hold the pipes for ever.
_LAST_OUTPUT = 0.2


class Process(asyncio.SubprocessProtocol):
    """`on_line` gets a stream's number and a line. A line past its stream's limit comes in pieces."""

    def __init__(self, on_line: Callable[[int, bytes], None], limits: Mapping[int, int]) -> None:
        self._on_line = on_line
        self._limits = limits
        self._partial = {STDOUT: bytearray(), STDERR: bytearray()}
        self._open = {STDOUT, STDERR}
        self._exited = asyncio.Event()
        self._transport: asyncio.SubprocessTransport
        self.ended = asyncio.get_running_loop().create_future()
        """Done once no more output will come."""

    async def start(self, argv: Sequence[str], env: Mapping[str, str], cwd: str | None) -> Self:
        loop, options = asyncio.get_running_loop(), {"cwd": cwd, **watchdog.START_OPTIONS}
        if os.name == "nt" and batch_files.is_batch_file(argv[0]):
            await loop.subprocess_shell(lambda: self, batch_files.command_line(argv), env=env, **options)
        else:
            await loop.subprocess_exec(lambda: self, *argv, env=env, **options)
        return self

    @property
    def status(self) -> int | None:
        return self._transport.get_returncode()

    @property
    def exit_reason(self) -> str:
        """Such as `exited with status 1`."""
        if self.status is None:
            return "closed its output"
        if self.status < 0:
            with contextlib.suppress(ValueError):
                return f"was ended by {signal.Signals(-self.status).name}"
        return f"exited with status {self.status}"

    def write(self, data: bytes) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(data)

    def close_input(self) -> None:
        self._stdin.close()

    async def stop(self, grace: float = 1.0) -> None:
        """End of input, then SIGTERM, then SIGKILL, each after `grace` seconds."""
        pid = self._transport.get_pid()
        self.close_input()
        for force, seconds in ((None, grace), (False, grace), (True, 2.0)):
            if force is not None:
                watchdog.end_tree(pid, force=force)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._exited.wait()
                break
        self._transport.close()
        self._end()

    @property
    def _stdin(self) -> asyncio.WriteTransport:
        return cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        watchdog.watch(self._transport.get_pid())

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        partial = self._partial[fd]
        first, *rest = cast(bytes, data).split(b"\n")
        partial += first
        for piece in rest:
            self._flush(fd)
            partial += piece
        if len(partial) > self._limits[fd]:
            self._flush(fd)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._open.discard(fd)
        if fd == STDOUT:
            asyncio.get_running_loop().call_later(_LAST_OUTPUT, self._end)
        if not self._open and self._exited.is_set():
            self._end()

    def process_exited(self) -> None:
        self._exited.set()
        pid = self._transport.get_pid()
        watchdog.end_tree(pid, force=True)  # whatever it started and left running
        watchdog.forget(pid)
        asyncio.get_running_loop().call_later(_LAST_OUTPUT if self._open else 0, self._end)

    def _flush(self, fd: int) -> None:
        line = bytes(self._partial[fd])
        self._partial[fd].clear()
        self._on_line(fd, line)

    def _end(self) -> None:
        if not self.ended.done():
            for fd, partial in self._partial.items():
                if partial:
                    self._flush(fd)
            self.ended.set_result(None)
