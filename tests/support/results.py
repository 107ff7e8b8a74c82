"""Results as servers send them, and tools that give them."""

import json

import mcp_notebook
from mcp_notebook import Result, tools


def texts(*texts, **more):
    return Result({"content": [{"type": "text", "text": text} for text in texts], **more})


def as_json(value):
    return texts(json.dumps(value))


def wrapped(value):
    """As FastMCP sends what a function returns that is not an object."""
    return texts(value if isinstance(value, str) else json.dumps(value), structuredContent={"result": value})


def answering(answer, schema=None, name="t", **options):
    """A connected tool that gives `answer(**arguments)`."""
    schema = schema or {"type": "object"}
    mcp_notebook.tool(name=name, input_schema=schema, **options)(lambda **arguments: answer(**arguments))
    return tools.local[name]


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
