"""A library's server with planted faults. Each call is noted in the file that its first argument names."""

import json
import os
import sys
from pathlib import Path

READS = {"readOnlyHint": True}
BOOKS = {4101: "Emma", 4102: "Ivanhoe", 4103: "Kim"}
COUNT = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
INTEGER, STRING = {"type": "integer"}, {"type": "string"}
TOOLS = {}


def tool(required=None, optional=None, annotations=READS, **rest):
    def add(function):
        properties = (required or {}) | (optional or {})
        schema = {"type": "object", "properties": properties, "required": list(required or {})}
        definition = {"name": function.__name__, "inputSchema": schema, "annotations": annotations}
        TOOLS[function.__name__] = function, definition | rest
        return function

    return add


@tool({"book_id": INTEGER})
def get_book(book_id):
    return {"title": BOOKS[book_id], "due": None} | ({"on_loan": True} if book_id != 4101 else {})


@tool()
def list_books():
    return {"books": [{"id": number, "title": title} for number, title in BOOKS.items()]}


@tool({"card": STRING, "language": STRING})
def get_loans(card, language):
    if card != "C-77":
        raise ValueError(f"no such card: {card}")
    return []


@tool({"url": STRING})
def fetch_cover(url):
    return "a cover"


@tool()
def always_fails():
    raise RuntimeError("the index is missing")


@tool(outputSchema=COUNT)
def miscounts():
    return {"count": "three"}


@tool()
def dies():
    os._exit(3)


@tool(optional={"per_page": INTEGER | {"minimum": 0, "maximum": 50}, "shelf": STRING})
def count_pages(per_page=10, shelf=""):
    return 100 // per_page


@tool({"words": STRING | {"maxLength": 30}})
def search(words):
    return None if len(words) == 30 else "nothing found"


@tool(optional={"tags": {"type": "array", "items": STRING}}, outputSchema=COUNT)
def count_tagged(tags=("any",)):
    return {"count": len(tags) or None}


@tool({"book_id": INTEGER}, annotations={"destructiveHint": True})
def burn_book(book_id):
    return BOOKS[book_id]


@tool(annotations={})
def unmarked():
    return "done"


def call(name, arguments):
    with Path(sys.argv[1]).open("a", encoding="utf-8") as log:
        print(json.dumps([name, arguments]), file=log)
    function, definition = TOOLS[name]
    try:
        value = function(**arguments)
    except Exception as error:
        return {"content": [{"type": "text", "text": repr(error)}], "isError": True}
    text = value if isinstance(value, str) else json.dumps(value)
    structured = {"structuredContent": value} if "outputSchema" in definition else {}
    return None if value is None else {"content": [{"type": "text", "text": text}]} | structured


def answer(method, params):
    """`None` leaves the request unanswered."""
    if method == "initialize":
        info = {"name": "library", "version": "1"}
        return {
            "result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}
        }
    if method == "tools/list":
        return {"result": {"tools": [definition for _, definition in TOOLS.values()]}}
    if method == "tools/call":
        return (result := call(params["name"], params.get("arguments", {}))) and {"result": result}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request and (reply := answer(request["method"], request.get("params"))):
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
