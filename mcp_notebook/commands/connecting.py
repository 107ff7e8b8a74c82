"""From parsed options to connected servers."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.catalog.documents import read_document
from mcp_notebook.catalog.phrases import counted
from mcp_notebook.commands.grammar import Options
from mcp_notebook.connections.exchange import User
from mcp_notebook.connections.targets import Url
from mcp_notebook.errors import McpNotebookError, UsageError
from mcp_notebook.proxy.servers import identity
from mcp_notebook.render.html import View, remark, table
from mcp_notebook.server import Server
from mcp_notebook.sources.configs.config import Config, is_config, usual_places
from mcp_notebook.sources.configs.variables import from_environment, read_env_file
from mcp_notebook.sources.demo import DEMO
from mcp_notebook.sources.locations import target_of
from mcp_notebook.sources.plan import Plan


def plan_for(name: str, source: str | Sequence[str] | None, options: Options) -> Plan:
    """`source` is a URL, a file's path, a command's words, or `None` for the demo."""
    env = read_env_file(Path(options.env_file).expanduser()) if options.env_file else {}
    for variable, has_value, value in (each.partition("=") for each in options.env):
        env[variable] = value if has_value else from_environment(variable)
    headers = {}
    for header, has_value, value in (each.partition(":") for each in options.header):
        if not has_value:
            raise UsageError(
                'A header needs a colon and quotes, as in --header "Authorization: Bearer ${TOKEN}".'
            )
        headers[header.strip()] = value
    local = {"env": env, "cwd": options.cwd, "container": options.container}
    remote = {"headers": headers} | {
        key: getattr(options, key) for key in ("transport", "oauth", "keep_tokens")
    }
    target = target_of(DEMO if source is None else source, local, remote)
    return _with_options(Plan(name, target, session.timeout), options)


def _with_options(plan: Plan, options: Options) -> Plan:
    include, exclude = (
        tuple(n for each in given for n in each.split(",")) for given in (options.include, options.exclude)
    )
    plan = replace(
        plan, protocol=options.protocol, include=include or plan.include, exclude=plan.exclude + exclude
    )
    return plan if options.timeout is None else replace(plan, timeout=options.timeout, start_timeout=None)


def greeting(server: Server, is_new: bool) -> str:
    tools = counted(len(server.catalog.tools), "tool")
    if not is_new:
        return f"{server.name} is already connected, with {tools}. --restart starts it afresh."
    source = identity(server)
    saved = ", read from a file" if server.connection.is_replay else ""
    return f"Connected {server.name}: {tools}{f' from {source}' if source else ''}{saved}."


@dataclass(slots=True)
class Outcomes:
    """What became of each server in a config."""

    connected: list[tuple[Server, bool]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def connect_config(
    config: Config, names: Sequence[str], options: Options, *, restart: bool = False
) -> Outcomes:
    """Start the named servers, or all that are enabled, in parallel. One failure stops no other."""
    for setting in ("env", "env_file", "cwd", "container", "header", "demo"):
        if getattr(options, setting):
            raise UsageError(
                f"--{setting.replace('_', '-')} cannot be used with a config. Put it in the config."
            )
    outcomes, plans = Outcomes(), []
    for entry in config.named(names) if names else config.entries.values():
        if not entry.is_launchable:
            outcomes.skipped.append(f"Skipped {entry.name}: it has no command or URL.")
        elif entry.is_disabled and not names:
            outcomes.skipped.append(f"Skipped {entry.name}: it is disabled. Name it to start it anyway.")
        else:
            try:
                plans.append(_with_sign_in(_with_options(entry.plan(session.timeout), options), options))
            except McpNotebookError as error:
                outcomes.failed.append(f"{entry.name}: {error}")

    async def attach(plan: Plan, user: User) -> None:
        try:
            outcomes.connected.append(await session.attach(plan, user, restart=restart))
        except McpNotebookError as error:
            outcomes.failed.append(str(error))

    async def attach_all(user: User) -> None:
        await asyncio.gather(*(attach(plan, user) for plan in plans))

    session.wait(attach_all)
    outcomes.connected.sort(key=lambda outcome: plans.index(outcome[0].plan))
    return outcomes


def _with_sign_in(plan: Plan, options: Options) -> Plan:
    if not isinstance(plan.target, Url):
        return plan
    oauth = plan.target.oauth if options.oauth == "auto" else options.oauth
    return replace(plan, target=replace(plan.target, oauth=oauth, keep_tokens=options.keep_tokens))


def known_configs() -> View:
    """What the usual places hold. Nothing is expanded, asked or started."""
    rows = []
    for path in usual_places():
        try:
            document = read_document(path)
            if not is_config(document):  # most settings files have no servers
                continue
            entries = Config(document, path, lambda *_: None).entries.values()
        except UsageError as error:
            rows.append((str(path), str(error)))
        else:
            names = (f"{entry.name} (disabled)" if entry.is_disabled else entry.name for entry in entries)
            rows.append((str(path), ", ".join(names) or "none"))
    if not rows:
        return remark("No client's config is in its usual place. Name one with --config FILE.")
    return table(("Config, for --config FILE [NAME…]", "Servers"), rows)
