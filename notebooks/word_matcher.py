"""Stands in for a model, so that the guide runs anywhere. It is no model: it only counts shared words."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _words(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def _choice(prompt, functions):
    """The first of the functions that share the most words with the prompt, given the prompt's number."""
    best = max(functions, key=lambda function: len(_words(function["description"]) & _words(prompt)))
    if not _words(best["description"]) & _words(prompt):
        return {"content": "No tool fits."}
    numbers = map(int, re.findall(r"\d+", prompt))
    arguments = dict(zip(best["parameters"].get("required", ()), numbers, strict=False))
    call = {"name": best["name"], "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"id": "1", "type": "function", "function": call}]}


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message = _choice(request["messages"][-1]["content"], [tool["function"] for tool in request["tools"]])
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_):
        pass


def start():
    """Serve on this machine until the kernel ends. Returns the URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Endpoint)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"
