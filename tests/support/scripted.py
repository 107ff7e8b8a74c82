"""A server whose every answer a test decides, over any transport. It runs in the test's own process."""

import contextlib
import json
import queue
import socketserver
import sys
import threading
import uuid
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.http_servers import Handler, serving
from tests.support.unruly_server import text

TRANSPORTS = ("stdio", "json", "events", "sse")
ECHO = {"name": "echo", "inputSchema": {"type": "object"}}

# The process of a stdio server, which passes its input and output to and from a port.
_RELAY = """
import os, socket, sys, threading
test = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
def pass_on():
    while data := test.recv(65536):
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
threading.Thread(target=pass_on, daemon=True).start()
while data := os.read(0, 65536):
    test.sendall(data)
os._exit(0)
"""


class Status(NamedTuple):
    """An HTTP response in place of an answer. The body is written as any answer is."""

    code: int
    body: object = b""
    headers: tuple = ()


def result(**fields):
    return {"result": fields}


def error(message, code=-32000, **more):
    return {"error": {"code": code, "message": message, **more}}


class Scripted:
    """`answers` has, by method: a message's fields; bytes, in which `ID` stands for the request's id;
    a `Status`; `None` for silence; or a function from the request's params to one of those.
    """

    def __init__(self, era="old"):
        self.capabilities = {"tools": {}}
        self.tools = [ECHO]
        self.received = []
        self.sessions = set()
        self.unknown_session = Status(404)
        self.source = None
        """What to connect to."""
        self.answers = {
            "tools/list": lambda _: result(tools=self.tools),
            "tools/call": lambda params: result(**text(params["arguments"])),
        }
        if era == "new":
            self.answers["server/discover"] = lambda _: result(
                supportedVersions=["2026-07-28"], capabilities=self.capabilities
            )
        else:
            self.answers["initialize"] = lambda _: result(
                protocolVersion="2025-11-25", capabilities=self.capabilities, serverInfo={"name": "scripted"}
            )
        self._current = threading.local()
        self._replies = queue.SimpleQueue()

    def params_of(self, method):
        return [message.get("params") for message in self.received if message.get("method") == method]

    def notify(self, method, **params):
        """For an answer's function, as is `ask`."""
        self._current.write(_encoded({"method": method, "params": params}, None))

    def ask(self, method, **params):
        self._current.write(_encoded({"method": method, "params": params}, "asked"))
        return self._replies.get(timeout=20)

    def answer(self, message, write):
        self.received.append(message)
        if "method" not in message:
            self._replies.put(message)
        if not {"id", "method"} <= message.keys():
            return None
        self._current.write = write
        answer = self.answers.get(message["method"], error("Method not found", -32601))
        answer = answer(message.get("params", {})) if callable(answer) else answer
        if isinstance(answer, Status):
            return answer._replace(body=_encoded(answer.body, message["id"]))
        return answer and _encoded(answer, message["id"])


def _encoded(answer, number):
    if isinstance(answer, bytes):
        return answer.replace(b"ID", json.dumps(number).encode())
    return json.dumps({"jsonrpc": "2.0", **({} if number is None else {"id": number}), **answer}).encode()


class _Lines(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            threading.Thread(target=self.respond, args=[json.loads(line)], daemon=True).start()

    def respond(self, message):
        if answer := self.server.scripted.answer(message, self.write):
            self.write(answer)

    def write(self, data):
        with contextlib.suppress(OSError, ValueError):
            self.wfile.write(data + b"\n")


class Streamable(Handler):
    def do_GET(self):
        self.reply(405)

    def do_DELETE(self):
        self.reply(200)

    def do_POST(self):
        scripted, message = self.server.scripted, json.loads(self.body())
        self.is_streaming, self.session = False, self.headers.get("mcp-session-id")
        if self.session and self.session not in scripted.sessions:
            refusal = scripted.unknown_session
            return self.send(refusal._replace(body=_encoded(refusal.body, message.get("id"))))
        if message.get("method") == "initialize":
            self.session = uuid.uuid4().hex
            scripted.sessions.add(self.session)
        answer = scripted.answer(message, self.write_event)
        if isinstance(answer, Status):
            return self.send(answer)
        if not {"id", "method"} <= message.keys():
            return self.send(Status(202))
        if answer is None:
            return self.server.stopping.wait(60)
        is_event = self.is_streaming or self.server.transport == "events"
        return self.write_event(answer) if is_event else self.send(Status(200, answer))

    def send(self, status):
        headers = {"content-type": "application/json", "content-length": len(status.body)}
        self.begin(status.code, headers | dict(status.headers))
        self.wfile.write(status.body)

    def begin(self, code, headers):
        self.send_response(code)
        for name, value in (headers | ({"mcp-session-id": self.session} if self.session else {})).items():
            self.send_header(name, value)
        self.end_headers()

    def write_event(self, data):
        if not self.is_streaming:
            self.is_streaming = True
            self.begin(200, {"content-type": "text/event-stream"})
        self.wfile.write(b"data: " + data + b"\n\n")


class _Sse(Handler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.server.stream = self.wfile
        self.wfile.write(b"event: endpoint\ndata: /messages\n\n")
        self.server.stopping.wait(60)

    def do_POST(self):
        message = json.loads(self.body())
        if urlsplit(self.path).path != "/messages":
            return self.reply(405)
        self.reply(202)
        answer = self.server.scripted.answer(message, self.write)
        return answer and self.write(answer)

    def write(self, data):
        self.server.stream.write(b"data: " + data + b"\n\n")


@contextlib.contextmanager
def scripted_over(transport, era="old", **state):
    scripted = Scripted(era)
    handler = {"stdio": _Lines, "sse": _Sse}.get(transport, Streamable)
    with serving(handler, scripted=scripted, transport=transport, **state) as server:
        relay = [sys.executable, "-I", "-S", "-c", _RELAY, str(server.server_port)]
        scripted.source = relay if transport == "stdio" else f"{server.url}/mcp"
        yield scripted
