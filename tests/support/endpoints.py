"""A chat endpoint on loopback, whose replies a function of the test's gives."""

import json

from tests.support.http_servers import Handler, serving

USAGE = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}


def completion(message, finish_reason="stop", usage=USAGE, **more):
    return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage, **more}


def says(text, **more):
    return completion({"content": text}, **more)


def calls(name, arguments, **more):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": text}}
    return completion({"content": None, "tool_calls": [call]}, **more)


class _Endpoint(Handler):
    def do_POST(self):
        request = json.loads(self.body())
        self.server.requests.append(request)
        self.server.headers_seen.append({name.lower(): value for name, value in self.headers.items()})
        reply = self.server.respond(request)
        self.reply(*(reply if isinstance(reply, tuple) else (200, reply)))


def endpoint(respond):
    """`respond` gives a body, or a status and a body."""
    return serving(_Endpoint, respond=respond, requests=[], headers_seen=[])


def in_turn(*replies):
    waiting = iter(replies)
    return endpoint(lambda _: next(waiting))


def by_prompt(replies):
    return endpoint(lambda request: replies[request["messages"][-1]["content"]])
