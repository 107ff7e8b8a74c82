"""Everything that blocks a cell waits here, and does the work that belongs on its thread."""

import asyncio
import concurrent.futures
import contextlib
import contextvars
import queue
import threading
from collections import Counter, deque
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from mcp_notebook.client.loop import background_loop, is_loop_thread
from mcp_notebook.errors import UsageError, without_traceback

T = TypeVar("T")
Job: TypeAlias = Callable[[], object]

# An interrupt is noticed only when a wait wakes, on Windows and under a top-level `await`.
_SLICE = 0.1
_NESTED_SLICE = 0.01


@dataclass(frozen=True, slots=True)
class Mailbox:
    """Lets the background loop have something done on a waiting caller's thread."""

    post: Callable[[Job], object]

    async def run(self, function: Callable[[], T]) -> T:
        future: concurrent.futures.Future[T] = concurrent.futures.Future()

        def job() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except KeyboardInterrupt:
                    future.set_exception(RuntimeError("it was interrupted"))
                    raise
                except SystemExit as error:
                    future.set_exception(RuntimeError(repr(error)))
                except Exception as error:
                    future.set_exception(error)

        self.post(job)
        return await asyncio.wrap_future(future)


Work: TypeAlias = Callable[[Mailbox], Coroutine[Any, Any, T]]


def wait(work: Work[T], *, on_idle: Job = lambda: None, before_job: Job = lambda: None) -> T:
    """Run `work` on the background loop and block until it ends. An interrupt cancels it.

    `on_idle` is called several times a second, while this thread has nothing else to do.
    """
    if is_loop_thread():
        raise UsageError("A blocking call here would wait for itself. Use `await tool.aio(…)`.")
    loop = background_loop()
    inbox: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
    mailbox = Mailbox(inbox.put)
    coroutine = work(mailbox)
    tasks: list[asyncio.Task[T]] = []

    def start() -> None:
        """Unlike `run_coroutine_threadsafe`, it needs no second future, which costs 2% of a quick call."""
        tasks.append(loop.create_task(coroutine))
        tasks[0].add_done_callback(lambda _: inbox.put(None))

    try:
        loop.call_soon_threadsafe(start)
        with KERNEL.served_by(mailbox) as is_kernel:
            while True:
                is_nested = is_kernel and KERNEL.step_coroutines()
                try:
                    job = inbox.get(not is_nested, _SLICE)
                except queue.Empty:
                    on_idle()
                    continue
                if job is None:
                    break
                before_job()
                job()
    except BaseException as error:
        loop.call_soon_threadsafe(lambda: [task.cancel() for task in tasks])
        if isinstance(error, KeyboardInterrupt):
            without_traceback(error)
        raise
    return tasks[0].result()


async def wait_async(work: Work[T]) -> T:
    """As `wait`, for a caller that has an event loop of its own."""
    here, context = asyncio.get_running_loop(), contextvars.copy_context()
    KERNEL.notice_loop()
    mailbox = Mailbox(lambda job: here.call_soon_threadsafe(job, context=context))
    future = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(mailbox), background_loop()))
    try:
        with _HEARTBEAT.beating_on(here):
            return await future
    except (asyncio.CancelledError, KeyboardInterrupt) as interrupt:
        without_traceback(interrupt)
        raise
    finally:
        future.cancel()


class _Heartbeat:
    """Wakes the main thread's loop while any call waits on it. One timer serves all of them."""

    def __init__(self) -> None:
        self._waiting: Counter[asyncio.AbstractEventLoop] = Counter()
        self._timers: dict[asyncio.AbstractEventLoop, asyncio.TimerHandle] = {}

    @contextlib.contextmanager
    def beating_on(self, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():  # no signal arrives there
            yield
            return
        if not self._waiting[loop]:
            self._beat(loop)
        self._waiting[loop] += 1
        try:
            yield
        finally:
            self._waiting[loop] -= 1
            if not self._waiting[loop]:
                del self._waiting[loop]
                self._timers.pop(loop).cancel()

    def _beat(self, loop: asyncio.AbstractEventLoop) -> None:
        self._timers[loop] = loop.call_later(_SLICE, self._beat, loop)


_HEARTBEAT = _Heartbeat()


class KernelThread:
    """Runs a notebook's own tools where its cells run, so that they can use what the cells made."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._waiting: list[Mailbox] = []
        self._jobs: deque[Job] = deque()
        self._coroutines = 0

    def notice_loop(self) -> None:
        """Remember the kernel's loop, if we are on it."""
        if threading.current_thread() is threading.main_thread():
            with contextlib.suppress(RuntimeError):
                self._loop = asyncio.get_running_loop()

    async def run(self, function: Callable[[], T]) -> T:
        return await Mailbox(self._post).run(function)

    async def run_coroutine(self, function: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if not (self._loop and self._loop.is_running()):
            return await self.run(lambda: _run_in_new_loop(function()))
        self._coroutines += 1
        future = asyncio.run_coroutine_threadsafe(function(), self._loop)
        self._wake()
        try:
            return await asyncio.wrap_future(future)
        finally:
            self._coroutines -= 1

    @contextlib.contextmanager
    def served_by(self, mailbox: Mailbox) -> Iterator[bool]:
        if threading.current_thread() is not threading.main_thread():
            yield False
            return
        self._waiting.append(mailbox)
        try:
            self._drain()
            yield True
        finally:
            self._waiting.pop()
            if self._jobs:
                self._wake()

    def step_coroutines(self) -> bool:
        """Let `async def` tools run for a moment, although a cell is blocking their loop."""
        if not (self._coroutines and self._loop and self._loop.is_running()):
            return False
        import nest_asyncio2

        nest_asyncio2.apply(self._loop)
        self._loop.run_until_complete(asyncio.sleep(_NESTED_SLICE))
        return True

    def _post(self, job: Job) -> None:
        self._jobs.append(job)
        self._wake()

    def _wake(self) -> None:
        """Offer the jobs to a waiting cell and to the kernel's loop. The first to look runs them."""
        waiting = self._waiting[-1:]
        for mailbox in waiting:
            mailbox.post(self._drain)
        if self._loop and self._loop.is_running():
            self._loop.call_soon_threadsafe(self._drain)
        elif not waiting:  # a plain script, whose main thread may never look
            threading.Thread(target=self._drain, daemon=True).start()

    def _drain(self) -> None:
        while self._jobs:
            try:
                job = self._jobs.popleft()
            except IndexError:
                return
            job()


def _run_in_new_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


KERNEL = KernelThread()
