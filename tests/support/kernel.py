"""A real IPython kernel, driven as a notebook would drive it."""

import contextlib
import queue
import re
import subprocess
import time
from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

PATIENCE = 90


@dataclass
class Cell:
    messages: list = field(default_factory=list)

    def of_type(self, *types):
        return [message["content"] for message in self.messages if message["msg_type"] in types]

    @property
    def bundles(self):
        """Without the count of seconds, which a slow machine may add to any cell."""
        shown = (content["data"] for content in self.of_type("display_data", "execute_result"))
        return [data for data in shown if data.get("text/plain") or "<progress" not in str(data)]

    @property
    def text(self):
        streams = [content["text"] for content in self.of_type("stream")]
        return "".join([*streams, *(bundle.get("text/plain", "") for bundle in self.bundles)]).strip()

    @property
    def html(self):
        return "".join(bundle.get("text/html", "") for bundle in self.bundles)

    @property
    def error(self):
        shown = "\n".join(line for content in self.of_type("error") for line in content["traceback"])
        return re.sub(r"\x1b\[[0-9;]*m", "", shown)


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client
        self.prompts = []

    def start(self, code, *, can_ask=False):
        return self.client.execute(code, allow_stdin=can_ask, stop_on_error=False)

    def finish(self, *requests, answers=()):
        """The output of each request, once all have ended."""
        cells, running, answers = {r: Cell() for r in requests}, set(requests), list(answers)
        deadline = time.monotonic() + PATIENCE
        while running:
            assert time.monotonic() < deadline, "the kernel did not finish"
            with contextlib.suppress(queue.Empty):
                self.prompts.append(self.client.get_stdin_msg(timeout=0)["content"]["prompt"])
                self.client.input(answers.pop(0))
            with contextlib.suppress(queue.Empty):
                message = self.client.get_iopub_msg(timeout=0.05)
                if (request := message["parent_header"].get("msg_id")) in cells:
                    cells[request].messages.append(message)
                    if message["content"].get("execution_state") == "idle":
                        running.discard(request)
        return list(cells.values())

    def attempt(self, code, answers=None):
        return self.finish(self.start(code, can_ask=answers is not None), answers=answers or ())[0]

    def run(self, code, answers=None):
        cell = self.attempt(code, answers)
        assert not cell.error, cell.error
        return cell

    def interrupt_after(self, code, sign):
        """Interrupt a cell once its output shows the sign."""
        request = self.start(code)
        while sign not in str(
            (message := self.client.get_iopub_msg(timeout=PATIENCE))["content"].get("text")
        ):
            assert message["msg_type"] != "error", message["content"]
        time.sleep(0.5)
        self.manager.interrupt_kernel()
        return self.finish(request)[0]

    def complete(self, code):
        reply = self.client.complete(code, reply=True, timeout=PATIENCE)["content"]
        return [code[: reply["cursor_start"]] + match for match in reply["matches"]]


@contextlib.contextmanager
def running_kernel(cwd, first_cell="%load_ext mcp_notebook"):
    manager, client = start_new_kernel(startup_timeout=PATIENCE, cwd=str(cwd), stderr=subprocess.DEVNULL)
    try:
        kernel = Kernel(manager, client)
        kernel.run(first_cell)
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
