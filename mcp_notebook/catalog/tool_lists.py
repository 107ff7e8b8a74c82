"""Finds the tools in a document: a list, a bare array, a JSON-RPC reply, one tool or one schema."""

from mcp_notebook.errors import UsageError
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import Json, brief

_SCHEMA_KEYWORDS = frozenset(
    {
        *("$schema", "$ref", "$defs", "definitions", "type", "properties", "required", "items"),
        *("prefixItems", "additionalProperties", "patternProperties", "enum", "const"),
        *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "$id", "$anchor", "$dynamicRef"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
        *("pattern", "minLength", "maxLength", "contentEncoding", "contentMediaType"),
        *("minItems", "maxItems", "uniqueItems", "contains", "additionalItems", "unevaluatedItems"),
        *("minProperties", "maxProperties", "propertyNames", "unevaluatedProperties"),
        *("dependentRequired", "dependentSchemas"),
    }
)
# Other files have these keys too, as package.json has "dependencies", so they count only by themselves.
_COMMON_KEYWORDS = frozenset(
    {
        *("title", "description", "default", "examples", "format", "deprecated", "readOnly", "writeOnly"),
        *("$comment", "dependencies", "minContains", "maxContains"),
    }
)


def is_bare_schema(document: Json) -> bool:
    if not isinstance(document, dict):
        return isinstance(document, bool)
    is_more = "inputSchema" in document or isinstance(document.get("tools"), list)
    return not is_more and (document.keys() <= _COMMON_KEYWORDS or not _SCHEMA_KEYWORDS.isdisjoint(document))


def tools_in(document: Json, origin: str) -> list[Json]:
    if isinstance(document, dict) and {"openapi", "swagger"} & document.keys() and "info" in document:
        raise UsageError(
            f"{origin} is an OpenAPI document, not tools. To make tools of it, pip install fastmcp, "
            "and connect the server that FastMCP.from_openapi(document, client) returns."
        )
    if is_bare_schema(document):
        title = document.get("title") if isinstance(document, dict) else None
        name = title if isinstance(title, str) and title.strip() else "schema"
        return [{"name": " ".join(name.split())[:80], "inputSchema": document}]
    if isinstance(document, list) and (not document or any(isinstance(t, dict) for t in document)):
        return document
    if isinstance(document, dict):
        if "inputSchema" in document:
            return [document]
        if isinstance(document.get("tools"), list):
            return list(document["tools"])
        if isinstance(document.get("result"), dict):
            return tools_in(document["result"], origin)
        if "jsonrpc" in document and "error" in document:
            raise UsageError(f"{origin} holds an error, not tools: {brief(document['error'], 200)}")
        if {"mcpServers", "servers", "mcp_servers", "context_servers"} & document.keys():
            raise UsageError(f"{origin} looks like a client's config. Pass it with {option('config')}.")
        if "name" in document and document.keys() <= {
            "name",
            "title",
            "description",
            "outputSchema",
            "annotations",
        }:
            return [document]
    raise UsageError(
        f"{origin} holds no tools. Expected a tools/list answer, a list of tools, one tool, "
        f"a JSON Schema or a snapshot, but found {brief(document)}"
    )
