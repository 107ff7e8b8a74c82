"""The Deno process that generates and checks TypeScript. It starts on demand, and exits when idle."""

import contextlib
import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, cast

from mcp_notebook.errors import GenerationError
from mcp_notebook.installation import BUNDLED
from mcp_notebook.masking import shorten
from mcp_notebook.targets.typescript.deno import deno_binary, deno_environment
from mcp_notebook.text.values import Json

_SCRIPT = Path(__file__).parent / "worker" / "start.js"
_FLAGS = ("--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-prompt", "--no-code-cache")
# A smaller space for new objects saves 8 MB at rest, and 20 MB after a long list.
_SMALL_HEAP = "--v8-flags=--max-semi-space-size=4"
# Nothing can be created below this, so Deno keeps its caches in memory.
_NO_CACHE = os.devnull
_LIBRARY_OF = {"generate": "openapi-typescript", "toSchema": "ts-json-schema-generator"}


class Worker:
    """One request at a time, from any thread. The process has no permissions."""

    def __init__(self, *, timeout: float = 120, idle_seconds: float = 120) -> None:
        self.timeout = timeout
        self.idle_seconds = idle_seconds
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle_timer: threading.Timer | None = None
        self._has_libraries = self._was_asked = False

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def warm_up(self) -> None:
        """Start the process without waiting for it, ahead of a likely request."""
        with self._lock:
            self._running()
            self._rest()

    def stop_if_unused(self) -> None:
        if not self._was_asked:
            self.stop()

    def request(self, method: str, jobs: Iterable[Json]) -> list[Json]:
        """The result of each job. The next one is drawn while the worker is busy with the last."""
        with self._lock:
            process, self._was_asked = self._running(), True
            try:
                if method != "generate" and not self._has_libraries:
                    self._converse(process, "loadLibraries", [_libraries()])
                    self._has_libraries = True
                return self._converse(process, method, jobs)
            finally:
                self._rest()

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if self._idle_timer:
                self._idle_timer.cancel()
            if process:
                with contextlib.suppress(OSError), process:
                    process.kill()

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._has_libraries = self._was_asked = False
            self._process = subprocess.Popen(
                [deno_binary(), "run", "--quiet", *_FLAGS, _SMALL_HEAP, _SCRIPT],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=deno_environment(_NO_CACHE),
                start_new_session=True,  # interrupting the kernel should not end it
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        return self._process

    def _rest(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._process:
            self._idle_timer = _after(self.idle_seconds, self.stop)

    def _converse(self, process: subprocess.Popen[bytes], method: str, jobs: Iterable[Json]) -> list[Json]:
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            process.kill()

        deadline = _after(self.timeout, give_up)
        try:
            replies = _exchange(process, ({"method": method, "params": job} for job in jobs))
        except BaseException as error:
            self.stop()  # an answer still to come would be taken for the next request's
            if not isinstance(error, EOFError):
                raise
            cause = f"gave no answer in {self.timeout:g} s" if timed_out.is_set() else "died"
            raise GenerationError(
                f"The TypeScript worker {cause}, and starts afresh when you try again.\n{error}".strip()
            ) from error
        finally:
            deadline.cancel()
        for reply in replies:
            if "error" in reply:
                source = _LIBRARY_OF.get(method, "The TypeScript compiler")
                raise GenerationError(f"{source} failed: {reply['error']}")
        return [reply["result"] for reply in replies]


def _exchange(process: subprocess.Popen[bytes], messages: Iterable[Json]) -> list[Json]:
    """Each reply is read before the next message is sent, so that neither pipe can fill and stall."""
    stdin, stdout = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
    lines = []
    is_awaited = False
    for message in messages:
        encoded = json.dumps(message, check_circular=False).encode() + b"\n"
        if is_awaited:
            lines.append(_read_reply(stdout))
        with contextlib.suppress(BrokenPipeError):
            stdin.write(encoded)
            stdin.flush()
        is_awaited = True
    if is_awaited:
        lines.append(_read_reply(stdout))
    return [json.loads(line) for line in lines]


def _read_reply(stdout: IO[bytes]) -> bytes:
    noise = b""
    while (line := stdout.readline()) and not line.startswith((b'{"result"', b'{"error"')):
        noise += line
    if not line.endswith(b"\n"):
        raise EOFError(shorten(noise.decode(errors="replace").strip(), 500))
    return line


def _after(seconds: float, action: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
    return timer


def _libraries() -> dict[str, str]:
    deno = subprocess.run(
        [deno_binary(), "types"], capture_output=True, check=True, env=deno_environment(_NO_CACHE)
    )
    language = (BUNDLED / "lib.d.ts").read_text(encoding="utf-8")
    return {"lib.d.ts": language, "deno.d.ts": deno.stdout.decode()}


WORKER = Worker()
