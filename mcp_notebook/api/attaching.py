"""Attaches one server, or those of a config, for `connect()`, the magic and the command line alike."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mcp_notebook.catalog.selection import filter_matches
from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.errors import ConnectError, McpNotebookError, UsageError
from mcp_notebook.masking import printable
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import REPLAY_VARIABLE, Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.samples import samples_file
from mcp_notebook.sources.configs.config import Config
from mcp_notebook.sources.options import ConnectOptions
from mcp_notebook.sources.source import resolve_source
from mcp_notebook.text.doors import current_door, option, setting
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.values import Json


@dataclass(slots=True)
class Outcomes:
    """What became of each server in a config."""

    config: Config | None = None
    """`None` under replay, which needs nothing from it."""
    connected: list[tuple[Server, bool]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def replays(session: Session, options: ConnectOptions) -> bool:
    return bool(options.record) and session.is_replaying


@contextmanager
def suggesting_replay(options: ConnectOptions) -> Iterator[None]:
    """Tell whoever cannot connect that a recording needs no connection."""
    try:
        yield
    except (ConnectError, UsageError) as error:
        error.args = (printable(f"{error}{_replay_advice(options)}"),)
        raise


def _replay_advice(options: ConnectOptions) -> str:
    if not (options.recording and (found := snapshot.found_at(options.recording)) and found.calls):
        return ""
    return (
        f"\n{options.record} holds a recording, which needs no credential, program or network. To replay it, "
        f"set {REPLAY_VARIABLE}=1"
        + ("." if current_door() == "command" else f", or run {setting('replay')} = True.")
    )


def attach_source(
    session: Session, name: str, source: object, options: ConnectOptions
) -> tuple[Server, bool]:
    """The server, and whether it is new."""
    _check_samples(options)
    if replays(session, options):
        # Making the settings learns their secrets, by which a call that passes one is found in the file.
        with suppress(McpNotebookError):
            _settings(session, name, source, options)
        return _replay(session, name, options)
    with suggesting_replay(options):
        settings = _settings(session, name, source, options)
        attach = partial(
            session.attach, settings, restart=options.restart, check=partial(_check_filters, options)
        )
        return session.wait(attach, f"Connecting to {name}")


def _check_samples(options: ConnectOptions) -> None:
    if options.infer_from:
        samples_file(options.infer_from)


def _settings(session: Session, name: str, source: object, options: ConnectOptions) -> ServerSettings:
    return options.settings_for(name, resolve_source(source, options), session.settings.timeout)


def _replay(session: Session, name: str, options: ConnectOptions) -> tuple[Server, bool]:
    if not (options.recording and options.recording.is_file()):
        raise ConnectError(
            f"Replay is on, and there is no recording of {name} at {options.recording}. To make one, connect "
            f"with {REPLAY_VARIABLE} unset and the replay setting off."
        )
    settings = options.replay_settings(name, options.recording)
    return session.wait(lambda handler: session.attach(settings, handler), f"Connecting to {name}")


def attach_config(
    session: Session, source: Path | Json, names: Sequence[str], options: ConnectOptions
) -> Outcomes:
    """Start the named servers, or all that are enabled, in parallel. One failure stops no other."""
    options.check_suits_config()
    _check_samples(options)
    if replays(session, options) and len(names) == 1:
        return Outcomes(connected=[_replay(session, names[0], options)])
    with suggesting_replay(options):
        ask = session.console.ask
        config = Config.read(source, ask) if isinstance(source, Path) else Config(source, None, ask)
        entries = config.named(names) if names else list(config.entries.values())
    outcomes = Outcomes(config, skipped=[] if entries else ["The config lists no servers."])
    for entry in entries[:]:
        if why := entry.reason_to_skip(is_named=bool(names)):
            outcomes.skipped.append(f"Skipped {entry.name}: it {why}.")
            entries.remove(entry)
    if options.record and len(entries) > 1:
        raise UsageError("A recording holds one server. Name the one to start.")
    if replays(session, options):
        return Outcomes(
            connected=[_replay(session, entry.name, options) for entry in entries], skipped=outcomes.skipped
        )
    wanted = []
    for entry in entries:
        try:
            settings = options.settings_over(entry.settings(session.settings.timeout))
            own = (source.absolute(),) if isinstance(source, Path) else ()
            wanted.append(replace(settings, config_files=(*own, *settings.config_files)))
        except McpNotebookError as error:
            outcomes.failed.append(f"{entry.name}: {error}{_replay_advice(options)}")
    _attach_all(session, wanted, options, outcomes)
    _detach_unless_filters_match(session, options, outcomes)
    return outcomes


def _attach_all(
    session: Session, wanted: Sequence[ServerSettings], options: ConnectOptions, outcomes: Outcomes
) -> None:
    async def attach(settings: ServerSettings, handler: CallHandler) -> tuple[Server, bool] | None:
        try:
            return await session.attach(settings, handler, restart=options.restart)
        except McpNotebookError as error:
            outcomes.failed.append(f"{error}{_replay_advice(options)}")
            return None

    async def attach_all(handler: CallHandler) -> None:
        outcomes.connected += filter(None, await asyncio.gather(*(attach(each, handler) for each in wanted)))

    session.wait(attach_all, f"Connecting to {', '.join(each.name for each in wanted)}")


def _detach_unless_filters_match(session: Session, options: ConnectOptions, outcomes: Outcomes) -> None:
    """A filter need match in only one of a config's servers, so it is checked when they are all up."""
    servers = [server for server, _ in outcomes.connected]
    try:
        if servers:
            _check_filters(options, *servers)
    except UsageError as error:
        session.wait(lambda _: session.detach(*(server.name for server in servers)))
        raise UsageError("\n".join([str(error), *outcomes.failed])) from error


def _check_filters(options: ConnectOptions, *servers: Server) -> None:
    """A misspelt `exclude` would leave in the very tool that was meant to be kept out."""
    tools = [(server, name) for server in servers for name in server.served]
    for kind, patterns in (("include", options.include), ("exclude", options.exclude)):
        for pattern in patterns:
            if not any(filter_matches(pattern, each.name, name, each.served) for each, name in tools):
                advice = suggestion(pattern.rpartition(".")[2], dict.fromkeys(name for _, name in tools))
                names = " or ".join(server.name for server in servers)
                raise UsageError(f"{option(kind, pattern)} matches no tool of {names}. {advice}")


def raise_or_tell_failures(session: Session, outcomes: Outcomes) -> None:
    if outcomes.failed and not outcomes.connected:
        raise ConnectError("\n".join(outcomes.failed))
    for failure in outcomes.failed:
        session.console.tell(f"Failed: {failure}")
