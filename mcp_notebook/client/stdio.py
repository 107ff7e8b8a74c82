"""A server that is a local command, with one message on each line of its output."""

from collections import deque
from collections.abc import Callable

from mcp_notebook.client.addresses import LARGEST_MESSAGE, Command
from mcp_notebook.client.framing import Frame, Garbled, read_frames
from mcp_notebook.client.launching import inherited_variables, launch_of
from mcp_notebook.client.process import STDERR, STDOUT, Process
from mcp_notebook.client.server_log import ServerLog, Stream
from mcp_notebook.errors import ConnectError
from mcp_notebook.masking import shorten


class StdioServer:
    def __init__(self, name: str, log: ServerLog) -> None:
        self._name = name
        self._log = log
        self._last_output: deque[str] = deque(maxlen=12)
        self._was_too_large = self.is_python_script = False
        self._indented: list[bytes] = []
        self._indented_size = 0
        self._early: deque[Frame | Garbled] = deque(maxlen=100)
        """What it sent while the SDK was still being imported."""
        self._receive: Callable[[Frame | Garbled], None] = self._early.append
        self._end: Callable[[], None] = lambda: None
        self.process = Process(self._on_line, {STDOUT: LARGEST_MESSAGE, STDERR: 64_000})

    async def start(self, command: Command) -> None:
        self.is_python_script = any(word.endswith(".py") for word in command.argv[:2])
        try:
            await self.process.start(*launch_of(command, inherited_variables()))
        except ConnectError as error:
            raise ConnectError(f"{self._name} cannot start: {error}") from error
        except OSError as error:
            raise ConnectError(
                f"{self._name} cannot start: {command.argv[0]} could not be run ({error.strerror}). "
                "If it is a script, put its interpreter first."
            ) from error

    def deliver_to(self, receive: Callable[[Frame | Garbled], None], end: Callable[[], None]) -> None:
        self._receive, self._end = receive, end
        self.process.ended.add_done_callback(lambda _: end())
        while self._early:
            receive(self._early.popleft())
        if self._was_too_large:
            end()

    @property
    def exit_reason(self) -> str:
        if self._was_too_large:
            return f"sent a message over the limit of {LARGEST_MESSAGE // 10**6} MB"
        return self.process.exit_reason

    @property
    def output_note(self) -> str:
        """The end of its output, to append to an error message; or nothing."""
        lines = "".join(f"\n  {line}" for line in self._last_output)
        return f" Its last output:{lines}" if lines else ""

    def forget_output(self) -> None:
        """What it printed while starting does not say why it ends later. The log keeps that."""
        self._last_output.clear()

    def _on_line(self, stream: int, line: bytes) -> None:
        if len(line) + self._indented_size > LARGEST_MESSAGE:
            self._was_too_large, self._indented, self._indented_size = True, [], 0
            self._end()
        elif stream == STDERR:
            self._note("stderr", line.decode(errors="replace"))
        elif line.rstrip() == b"{" or (self._indented and line.startswith((b" ", b"\t", b"}"))):
            # Against the protocol, some servers indent a message over many lines.
            self._indented.append(line)
            self._indented_size += len(line) + 1
            if line.startswith(b"}"):
                self._read_indented()
        else:
            self._read_indented()
            self._read(line)

    def _read_indented(self) -> None:
        if self._indented:
            lines, self._indented, self._indented_size = self._indented, [], 0
            self._read(b"\n".join(lines))

    def _read(self, data: bytes) -> None:
        for item in read_frames(data):
            if isinstance(item, str):
                self._note("stdout", item)
            else:
                self._receive(item)

    def _note(self, stream: Stream, text: str) -> None:
        if line := self._log.add(stream, text):  # masked there, where a token's two lines are seen together
            self._last_output.append(shorten(line, 300))
