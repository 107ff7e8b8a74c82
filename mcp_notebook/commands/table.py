"""Every magic and every command. Where an entry has both, they share its flags and its function."""

import json

from mcp_notebook.commands.command import Command, Flag, Operand
from mcp_notebook.commands.flags import (
    BIND,
    CONNECTING,
    FORMAT,
    INFER,
    INFER_FROM,
    OUTPUT,
    PROPERTIES,
    SCRIPT,
    TARGETS,
    repeated,
    switch,
)
from mcp_notebook.targets.providers.table import DEFAULT_PROVIDERS, PROVIDERS

SELECTORS = Operand("SELECTOR", "selectors")
SERVER = Operand("NAME", "server")
NAMES = Operand("NAME", "names")

EVAL_SUMMARY = "Score a model's first choice of tool and arguments for each case. No tool runs."
EVALUATING = [
    Flag("--model", help="for this run only"),
    Flag("--base-url", metavar="URL", help="an OpenAI-compatible endpoint"),
    Flag("--api-key", metavar="KEY", help="its key, as '${VAR}'"),
    Flag("--temperature", type=float, metavar="T", help="the endpoint's by default"),
    Flag("--extra-body", type=json.loads, metavar="OBJECT", help="more fields for each request"),
    Flag("--for", dest="provider", metavar="PROVIDER", help="whose rules to repair by (the endpoint's)"),
    Flag("--repeats", type=int, metavar="N", help="how many times to ask each case (1)"),
    Flag("--concurrency", type=int, metavar="N", help="how many requests at once (4)"),
    Flag("--min-accuracy", type=float, metavar="SHARE", help="fail below this, such as 0.9"),
    FORMAT,
]

CONNECT = Command(
    function="commands.connect.connect",
    magic="%%mcp_connect",
    summary="Attach a server: a NAME, then a command, a URL or a file. Alone, show what is connected.",
    examples="""
  %mcp_connect github --demo
  %mcp_connect files --env TOKEN npx -y @modelcontextprotocol/server-filesystem .
  %mcp_connect docs https://example.com/mcp --header "Authorization: Bearer ${DOCS_TOKEN}"
  %mcp_connect shop shop.py --record shop.json
  %mcp_connect shop {server_object}
  %mcp_connect saved snapshot.json
  %mcp_connect --config .vscode/mcp.json [NAME…]

As %%mcp_connect, the cell's body is a config. Our options come before a command. In any word,
${VAR} is an environment variable and {name} a Python one, except in single quotes.""",
    operands=[NAMES],
    flags=[switch("--restart", help="replace the server even if it is healthy"), INFER_FROM, *CONNECTING],
)
"""Its line may hold a server's own command, so `commands/connect.py` reads that itself."""

COMMANDS = [
    CONNECT,
    Command(
        function="commands.servers.reload",
        magic="%mcp_reload",
        summary="Start the named servers afresh, or all of them, and show what changed.",
        operands=[NAMES],
    ),
    Command(
        function="commands.servers.disconnect",
        magic="%mcp_disconnect",
        summary="Detach the named servers, or all of them.",
        operands=[NAMES],
    ),
    Command(
        function="commands.listings.types",
        magic="%%mcp_types",
        command="types",
        summary="Show the tools' types, in TypeScript or another --language.",
        examples="""
Alone it opens the explorer: schemas, OpenAPI, TypeScript and Python, and a form to call each tool.

  %mcp_types
  %mcp_types github.*Issue*

With a language or a form it shows that text instead, and with -o it writes a file.

  %mcp_types github --compact
  %mcp_types -o mytools.py
  %mcp_types -o tools.html

As %%mcp_types, the cell's body is selectors, or a JSON or YAML schema, tool or tool list to edit.
A class, a function, a schema or a list of tools that you hold in Python opens the same playground.

  %mcp_types {Pet}
  %%mcp_types --from typescript""",
        operands=[SELECTORS],
        flags=[
            Flag("--from", dest="written_in", choices=("typescript",), help="the cell's body is source code"),
            PROPERTIES,
            INFER,
            INFER_FROM,
            *TARGETS,
            OUTPUT,
        ],
        takes_values=True,
        counts_lines=True,
        takes=["output", "cell", "line", "variables"],
        needs_deno=lambda options: options.language in (None, "typescript") and options.form != "compact",
    ),
    Command(
        function="commands.listings.openapi",
        command="openapi",
        summary="Print the OpenAPI 3.0 document.",
        operands=[SELECTORS],
        flags=[INFER, INFER_FROM, OUTPUT],
    ),
    Command(
        function="commands.listings.list_tools",
        command="list",
        summary="List the tools.",
        operands=[SELECTORS],
        flags=[
            Flag("--format", choices=("text", "json"), help="json prints a tools/list answer"),
            Flag("--search", metavar="WORDS", help="only the tools that match, the best first"),
            Flag(
                "--for", dest="provider", choices=list(PROVIDERS), help="as JSON, repaired for this provider"
            ),
            OUTPUT,
        ],
    ),
    Command(
        function="commands.listings.docs",
        command="docs",
        summary="Write the explorer as one offline .html file, or a reference page as .md.",
        operands=[SELECTORS],
        flags=[PROPERTIES, INFER, INFER_FROM, OUTPUT],
        takes=["output"],
    ),
    Command(
        function="api.checks.check",
        magic="%mcp_check",
        command="check",
        summary="Judge the tools: their tokens, what providers refuse, and what hurts any model.",
        examples="""
  %mcp_check github
  report = %mcp_check github --for openai-strict,gemini
  %mcp_check --max-tokens 5000 --fail-on error

With --fail-on, a finding of that severity or worse fails the cell.""",
        operands=[SELECTORS],
        flags=[
            repeated(
                "--for",
                dest="providers",
                metavar="PROVIDER,…",
                help=f"any of {', '.join(PROVIDERS)} ({','.join(each.name for each in DEFAULT_PROVIDERS)})",
            ),
            Flag("--max-tokens", type=int, metavar="N", help="more, for all the tools, is an error"),
            Flag("--fail-on", choices=("error", "warning"), help="the least severity that fails"),
            FORMAT,
            OUTPUT,
        ],
        is_verdict=True,
    ),
    Command(
        function="commands.probes.probe",
        magic="%mcp_probe",
        command="probe",
        summary="Call each read-only tool a few times, and report what it really does.",
        examples="""
  %mcp_probe github
  report = %mcp_probe git --given repo_path=. --edges
  %mcp_probe shop --allow add_item --dry-run""",
        operands=[SELECTORS],
        flags=[
            repeated("--given", metavar="[TOOL.]NAME=VALUE", help="a value for a parameter"),
            repeated("--allow", metavar="TOOL", help="run this tool though it is not read-only"),
            switch("--edges", help="also try valid values at the limits"),
            switch("--dry-run", help="list the calls, and make none"),
            Flag("--seed", type=int, metavar="N", help="the same seed gives the same calls (0)"),
            Flag("--max-calls", type=int, metavar="N", help="for the whole probe (500)"),
            FORMAT,
            OUTPUT,
        ],
        is_verdict=True,
    ),
    Command(
        function="commands.calls.call",
        magic="%mcp_call",
        command="call",
        summary="Call a tool, with flags made from its schema. After its name, --help lists them.",
        examples="""
  %mcp_call github.createIssue --title "Crash" --labels bug --labels ui --milestone.title v2
  %mcp_call github.createIssue --help""",
        operands=[Operand("SERVER.TOOL", "tool")],
        flags=[
            Flag("--json", metavar="OBJECT", help="all the arguments at once; flags are added to it"),
            Flag("--format", choices=("text", "json"), help="print the result's text, or its value as JSON"),
        ],
    ),
    Command(
        function="commands.calls.log",
        magic="%mcp_log",
        summary="Show the calls, the protocol messages behind each, and each server's own output.",
        examples="""
  log = %mcp_log github
  log.to_frame()
  result = %mcp_log --result 12""",
        operands=[Operand("SERVER", "names")],
        flags=[
            Flag("--last", type=int, metavar="N", help="how many calls to show (20)"),
            switch("--messages", help="unfold each call"),
            Flag("--result", metavar="NUMBER", help="give that call's result, without calling again"),
        ],
    ),
    Command(
        function="commands.scripts.run_cell",
        magic="%%mcp_ts",
        counts_lines=True,
        summary="Type-check the cell as TypeScript, and run it on Deno with `tools` in scope.",
        examples="""
  %%mcp_ts -i title -o issue
  export default await tools.github.createIssue({ title });

The script can reach the connected servers, and nothing else unless a flag grants it.""",
        operands=[Operand("the script", "cell")],
        flags=[
            repeated("-i", "--input", dest="inputs", metavar="NAME", help="pass a Python value in"),
            Flag("-o", "--output", dest="export", metavar="NAME", help="bind the script's default export"),
            *SCRIPT,
        ],
        takes=["variables"],
    ),
    Command(
        function="commands.scripts.run_file",
        command="run",
        summary="Type-check a TypeScript file and run it on Deno, with `tools` in scope.",
        operands=[Operand("SCRIPT.ts", "file")],
        flags=SCRIPT,
        needs_deno=lambda _: True,
    ),
    Command(
        function="commands.scripts.serve",
        command="serve",
        summary="Run the gateway. Its first line is TOOLSCRIPT_GATEWAY_URL=…",
        flags=[Flag("--port", type=int, help="a free one by default"), INFER, INFER_FROM],
        needs_deno=lambda _: True,
    ),
    Command(
        function="api.saving.save",
        magic="%mcp_save",
        command="save",
        summary="Write a server's tools, resources and prompts to a snapshot.",
        examples="""
  %mcp_save github github.json --calls
  %mcp_connect saved github.json""",
        operands=[SERVER, Operand("FILE", "file")],
        flags=[
            switch("--calls", help="add the recorded calls, for replay"),
            switch("--force", help="overwrite a file that is not a snapshot"),
        ],
    ),
    Command(
        function="api.diffs.diff",
        magic="%mcp_diff",
        command="diff",
        summary="Show what changed between two servers or files, and whether that breaks callers.",
        examples="""
  %mcp_diff github.json github
  %mcp_diff shop.json shop.py --fail-on breaking""",
        operands=[Operand("OLD", "source"), Operand("NEW", "server")],
        flags=[
            Flag(
                "--fail-on",
                choices=("breaking", "undecided", "wording", "any"),
                help="fail on this verdict or a worse one (undecided)",
            ),
            FORMAT,
        ],
        is_verdict=True,
    ),
    Command(
        function="api.retests.retest",
        magic="%mcp_test",
        command="test",
        summary="Make a snapshot's recorded calls again, and compare the results.",
        examples="""
Only read-only tools run, unless --allow names others.

  %mcp_test shop.json shop --ignore updated_at --allow add_item""",
        operands=[Operand("SNAPSHOT", "source"), SERVER],
        flags=[
            repeated("--ignore", metavar="PATH", help="a field that may differ, as items[*].id"),
            repeated("--allow", metavar="TOOL", help="run this tool though it is not read-only"),
            switch("--update", help="write the new results to the snapshot"),
            switch("--force", help="with --update, write a failure over a recorded success"),
            FORMAT,
        ],
        is_verdict=True,
        refused={"record": "a test records nothing. To keep the new results, use --update"},
    ),
    Command(
        function="commands.asking.ask",
        magic="%%mcp_ask",
        summary="Send the cell to a model that may use the selected tools, and watch what it does.",
        examples="""
  %%mcp_ask github --allow github.list* -o trial
  Which bugs are open?

{name} in the question is a Python variable, and {{name}} gives the braces themselves.
It returns what the model did: .answer, .calls, .usage, .steps, .ending and .messages.
%config McpNotebook sets the model, its address and its key.""",
        operands=[Operand("the question", "cell"), SELECTORS],
        flags=[
            repeated("--allow", metavar="SELECTOR", help="call these without asking"),
            Flag("--model", help="for this cell only"),
            Flag("--max-steps", type=int, metavar="N", help="how many times to ask the model"),
            Flag(
                "--for", dest="provider", metavar="PROVIDER", help="whose rules to repair by (the endpoint's)"
            ),
            switch("--code", help="give it compact types, and a tool that runs TypeScript"),
            BIND,
        ],
        takes=["variables"],
    ),
    Command(
        function="commands.asking.evaluate",
        magic="%mcp_eval",
        summary=EVAL_SUMMARY,
        examples="""
  before = %mcp_eval cases.yaml github
  after = %mcp_eval my_cases reworded --repeats 3
  after.compare(before)

CASES is a file or a variable's name. A case has a prompt, the expected tool, and its arguments.""",
        operands=[Operand("CASES SELECTOR", "selectors")],
        flags=EVALUATING,
        takes=["variables"],
    ),
    Command(
        function="api.evaluations.evaluate",
        command="eval",
        summary=EVAL_SUMMARY,
        operands=[Operand("CASES", "file"), SELECTORS],
        flags=[*EVALUATING, OUTPUT],
        is_verdict=True,
    ),
]

MAGICS = {each.magic.lstrip("%"): each for each in COMMANDS if each.magic}
SUBCOMMANDS = {each.command: each for each in COMMANDS if each.command}
