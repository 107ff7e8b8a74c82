"""Each magic's grammar, which is also its `?` help."""

from mcp_notebook.commands import grammar
from mcp_notebook.commands.grammar import Parser


def _parser(name: str, usage: str, description: str) -> Parser:
    # argparse reads `%` in a usage as a format character.
    return Parser(name, description.strip("\n"), usage=f"{name} {usage}".replace("%", "%%"))


CONNECT = _parser(
    "%mcp_connect",
    "[NAME [options] (COMMAND… | URL | FILE)]",
    """
Attach an MCP server. Alone, show what is connected.

  %mcp_connect github --demo
  %mcp_connect files --env TOKEN npx -y @modelcontextprotocol/server-filesystem .
  %mcp_connect docs https://example.com/mcp --header "Authorization: Bearer ${DOCS_TOKEN}"
  %mcp_connect saved snapshot.json
  %mcp_connect --config .vscode/mcp.json [NAME…]

As %%mcp_connect, the cell's body is a config. Our options come before a command. In any word,
${VAR} is an environment variable and {name} a Python one, except in single quotes.
""",
)
CONNECT.add_argument("names", nargs="*", metavar="NAME")
CONNECT.stray_words_advice = "A name comes first, then our options, and then the command."
CONNECT.add_argument("--restart", action="store_true", help="replace the server even if it is healthy")
grammar.add_connection_options(CONNECT)

DISCONNECT = _parser("%mcp_disconnect", "[NAME…]", "Detach the named servers, or all of them.")
DISCONNECT.add_argument("names", nargs="*", metavar="NAME")

TYPES = _parser(
    "%mcp_types",
    "[SELECTOR…] [options]",
    """
Explore tools: their schemas, OpenAPI and TypeScript, and a form to call them.

  %mcp_types
  %mcp_types github.createIssue
  %mcp_types github.*Issue*

As %%mcp_types, the cell's body is selectors, or a JSON or YAML schema, tool or tool list to edit.
""",
)
TYPES.add_argument("selectors", nargs="*", metavar="SELECTOR")
grammar.add_type_options(TYPES)

CALL = _parser(
    "%mcp_call",
    "[options] SERVER.TOOL [--FLAG VALUE…]",
    """
Call a tool with flags made from its schema, and return the result.

  %mcp_call github.createIssue --title "Crash" --labels bug --labels ui --milestone.title v2
  %mcp_call github.createIssue --help
""",
)
CALL.add_argument("tool", metavar="SERVER.TOOL")
CALL.add_argument("-h", "--help", action="store_true", help="list the tool's flags")
grammar.add_call_options(CALL)

TS = _parser(
    "%%mcp_ts",
    "[options]",
    """
Type-check the cell as TypeScript, and run it on Deno with `tools` in scope.

  %%mcp_ts -i title -o issue
  export default await tools.github.createIssue({ title });

The script can reach the connected servers, and nothing else unless a flag grants it.
""",
)
TS.add_argument("-i", "--input", action="append", default=[], metavar="NAME", help="pass a Python value in")
TS.add_argument("-o", "--output", metavar="NAME", help="bind the script's default export")
grammar.add_script_options(TS)

LOG = _parser(
    "%mcp_log",
    "[SERVER…] [options]",
    """
Show the calls, the protocol messages behind each, and each server's own output.

  log = %mcp_log github
  log.to_frame()
""",
)
LOG.add_argument("servers", nargs="*", metavar="SERVER")
LOG.add_argument("--last", type=int, default=20, metavar="N", help="how many calls to show (20)")
LOG.add_argument("--messages", action="store_true", help="unfold each call")

SAVE = _parser(
    "%mcp_save",
    "NAME FILE [options]",
    """
Write a server's identity and tools to a snapshot, which %mcp_connect NAME FILE opens.

  %mcp_save github github.json --calls
""",
)
SAVE.add_argument("name", metavar="NAME")
SAVE.add_argument("file", metavar="FILE")
grammar.add_save_options(SAVE)

DIFF = _parser(
    "%mcp_diff",
    "OLD NEW",
    """
Show what changed between two of: a connected server, a snapshot, a tool list.

  %mcp_diff github.json github
""",
)
DIFF.add_argument("old", metavar="OLD")
DIFF.add_argument("new", metavar="NEW")

ASK = _parser(
    "%%mcp_ask",
    "[SELECTOR…] [options]",
    """
Send the cell to a model that may use the selected tools, and watch what it does.

  %%mcp_ask github --allow github.list*
  Which bugs are open?

%config McpNotebook sets the model, its address and its key.
""",
)
ASK.add_argument("selectors", nargs="*", metavar="SELECTOR")
ASK.add_argument("--allow", action="append", default=[], metavar="SELECTOR", help="call these without asking")
ASK.add_argument("--model", help="for this cell only")
ASK.add_argument("--max-steps", type=int, metavar="N", help="how many times to ask the model")
