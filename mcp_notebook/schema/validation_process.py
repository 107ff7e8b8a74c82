"""Checks values in another process, for a schema whose checks might never end.

This file is also that process. It starts on demand, and ends itself when a check takes too long.
"""

import contextlib
import faulthandler
import marshal
import os
import subprocess
import sys
import threading
from functools import lru_cache
from typing import IO, cast

from mcp_notebook.errors import SchemaError, ValidationIssue
from mcp_notebook.masking import current
from mcp_notebook.schema.validation import Validator
from mcp_notebook.text.values import Json

SECONDS = 5.0
SECONDS_PER_MEGABYTE = 0.5
MOST_MEMORY = 1_000_000_000
MEMORY_PER_BYTE = 30


class TookTooLong(SchemaError):
    pass


class ValidationProcess:
    """One check at a time, from any thread."""

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):  # a forked child must not read its parent's answers
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None

    def accepts(self, validator: Validator, pointer: str, value: Json) -> bool:
        return bool(self._ask(validator, pointer, value))

    def validation_issues(self, validator: Validator, value: Json) -> list[ValidationIssue]:
        return [ValidationIssue(*issue) for issue in self._ask(validator, None, value)]

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with contextlib.suppress(OSError), process:
                    process.kill()

    def _ask(self, validator: Validator, pointer: str | None, value: Json) -> Json:
        try:
            # With the secrets, since an issue quotes the start of a value, and must mask it first.
            job = marshal.dumps((validator.text, validator.postponed, current().secrets, pointer, value))
        except ValueError as error:
            raise SchemaError("The value is nested too deeply to be checked.") from error
        seconds = SECONDS + SECONDS_PER_MEGABYTE * len(job) / 1e6
        with self._lock:
            try:
                process = self._running()
                _write(cast(IO[bytes], process.stdin), (seconds, job))
                failure, answer = _read(cast(IO[bytes], process.stdout))
            except BaseException as error:
                self.stop()  # an answer still to come would be taken for the next question's
                if not isinstance(error, EOFError | OSError):
                    raise
                cause = f"was stopped, as it took more than {seconds:.0f} s or too much memory"
                raise TookTooLong(f"Checking the value against its schema {cause}.") from error
        if failure:
            raise SchemaError(failure)
        return answer

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
                start_new_session=True,  # out of reach of the interrupt that the kernel's group is sent
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        return self._process


PROCESS = ValidationProcess()


def _write(pipe: IO[bytes], message: Json) -> None:
    marshal.dump(marshal.dumps(message), pipe)  # as bytes, which are read in one piece
    pipe.flush()


def _read(pipe: IO[bytes]) -> Json:
    return marshal.loads(marshal.load(pipe))


def _limit_memory(size: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has only the limit on time
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (size, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _serve() -> None:
    validator_of = lru_cache(maxsize=64)(Validator)
    while True:
        seconds, job = _read(sys.stdin.buffer)
        _limit_memory(MOST_MEMORY + MEMORY_PER_BYTE * len(job))
        faulthandler.dump_traceback_later(seconds, exit=True)  # a timer that needs no interpreter lock
        text, postponed, secrets, pointer, value = marshal.loads(job)
        current().learn(secrets)
        validator = validator_of(text, postponed)
        try:
            if pointer is None:
                reply: Json = (
                    None,
                    [(issue.path, issue.message) for issue in validator.validation_issues(value)],
                )
            else:
                reply = (None, validator.accepts(pointer, value))
        except SchemaError as error:
            reply = (str(error), None)
        faulthandler.cancel_dump_traceback_later()
        _write(sys.stdout.buffer, reply)


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        _serve()
