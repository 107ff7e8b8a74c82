"""How we speak to the person at the keyboard. This one is a terminal; the magics bring a notebook's."""

import asyncio
import getpass
import sys
import threading

from mcp_notebook.client.request_context import Answer, CallHandler, Elicitation, Progress
from mcp_notebook.client.waiting import Mailbox
from mcp_notebook.masking import printable
from mcp_notebook.session.elicitation import YES, ElicitationPrompt
from mcp_notebook.session.progress import STATUS_LINE, ProgressBar, Stopwatch, TerminalBar


class Console:
    is_notebook = False

    @property
    def can_ask(self) -> bool:
        return bool(sys.stdin and sys.stdin.isatty())

    def tell(self, text: str) -> None:
        STATUS_LINE.erase()
        print(printable(text), file=sys.stderr, flush=True)

    def show(self, view: object) -> None:
        STATUS_LINE.erase()
        print(repr(view), flush=True)

    def ask(self, prompt: str, is_password: bool = False) -> str | None:
        """A line of text, or `None` at the end of input."""
        if not self.can_ask:
            return None
        STATUS_LINE.erase()
        try:
            return getpass.getpass(printable(prompt)) if is_password else input(printable(prompt))
        except (EOFError, NotImplementedError):
            return None

    def confirm(self, prompt: str) -> bool:
        return (self.ask(f"{prompt} [y/N] ") or "").strip().lower() in YES

    def progress_bar(self, label: str) -> ProgressBar:
        return TerminalBar(label)

    def stopwatch(self, label: str) -> Stopwatch:
        """It shows nothing without a label, or off the main thread, for which nobody may be waiting."""
        is_shown = label and threading.current_thread() is threading.main_thread()
        return Stopwatch(lambda: self.progress_bar(label) if is_shown else ProgressBar())


class ConsoleHandler(CallHandler):
    """The user behind one waiting call. What they see and type happens on the thread that waits."""

    def __init__(
        self, console: Console, mailbox: Mailbox, label: str, stopwatch: Stopwatch, *, can_answer: bool
    ) -> None:
        self.can_answer = can_answer
        self._console = console
        self.mailbox = mailbox
        self._label = label
        self._stopwatch = stopwatch
        self._bar: ProgressBar | None = None
        self._is_closed = False

    def progress(self, progress: Progress) -> None:
        self.mailbox.post(lambda: self._draw(progress))

    def _draw(self, progress: Progress) -> None:
        if not self._is_closed:
            self._stopwatch.stop()
            self._bar = self._bar or self._console.progress_bar(self._label)
            self._bar.update(progress)

    def close(self) -> None:
        self._is_closed = True
        self._stopwatch.stop()
        if self._bar:
            self._bar.close()

    def tell(self, text: str) -> None:
        self.mailbox.post(lambda: self._console.tell(text))

    async def ask(self, prompt: str) -> str | None:
        if not self.can_answer:
            return None
        return await self.mailbox.run(lambda: self._console.ask(prompt, is_password=True))

    async def answer(self, question: Elicitation) -> Answer:
        if not self.can_answer:
            self.tell(f"{question.server} asked a question, which was declined, as nobody can answer here.")
            return "decline"
        prompt = ElicitationPrompt(question, self._console.ask)
        try:
            return await self.mailbox.run(prompt.hold)
        except asyncio.CancelledError:
            prompt.is_withdrawn = True
            self.tell(f"The question from {question.server} was withdrawn, so no answer was sent.")
            raise
