"""What a config forbids for a whole server. Each restriction is honoured, or stops that server."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from mcp_notebook.client.addresses import Command, Url
from mcp_notebook.client.locations import with_home
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.fields import KEYS
from mcp_notebook.text.names import snake
from mcp_notebook.text.values import Json, JsonObject

# Keys in a server's own entry.
ALLOWED_TOOLS = ("includeTools", "enabled_tools", "available_tools", "allowedTools", "tools")
DENIED_TOOLS = ("excludeTools", "disabled_tools", "disabledTools", "blockedTools")
# Dotted paths in the settings around it.
_ALLOWED_SERVERS = ("mcp.allowed", "allowMCPServers")
_DENIED_SERVERS = ("mcp.excluded", "excludeMCPServers")
_DISABLED_SERVERS = ("disabledMcpServers", "disabledMcpjsonServers")

# Clients keep adding keys. An unknown one is refused if its name suggests credentials or a restriction.
_GUARDED_KEY = re.compile(
    r"(^|_)(o?auth(entication|orization)?|bearer|secrets?|password|credentials?|cert(ificate)?|api_?key"
    r"|headers?|ca_bundle|proxy|sandbox|deny|denied|blocked|excluded?|(allow|deny|block|white|black)_?list)(_|$)"
    r"|(^|_)token$|^(allowed|disabled|enabled|included?)_\w+s$"
)
_KNOWN_KEYS = {
    *(key for keys in KEYS.values() for key in keys),
    *ALLOWED_TOOLS,
    *DENIED_TOOLS,
    *("oauth", "auth", "authProviderType", "sandboxEnabled", "sandbox"),
    # These only describe the sign-in, which is discovered from the server.
    *("authorizationUrl", "oauthPublicClient"),
}
_URL_PARTS = re.compile(r"(?:([^:/]*)://)?(?:[^/?#]*@)?([^/?#]*)(.*)", re.DOTALL)


def unsupported(what: str) -> UsageError:
    return UsageError(
        f"Its config {what}, which mcp-notebook cannot honour, so it was not started. "
        "To go on without that, connect its command or URL directly."
    )


def check_keys(values: JsonObject) -> None:
    for key, value in values.items():
        is_comment = not str(key)[:1].isalpha()
        if value and not is_comment and key not in _KNOWN_KEYS and _GUARDED_KEY.search(snake(key)):
            raise unsupported(f'sets "{key}"')


def at(value: Json, path: str) -> Json:
    """The value at a dotted path, or `None`."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


@dataclass(frozen=True, slots=True)
class Layers:
    """A config's own settings, and the others that its client would apply, broadest first."""

    documents: Sequence[JsonObject]

    def values(self, *paths: str) -> list[Json]:
        found = (at(document, path) for document in self.documents for path in paths)
        return [value for value in found if value is not None]

    def items(self, *paths: str) -> list[Json]:
        """The items of all the lists at these paths."""
        return [item for value in self.values(*paths) if isinstance(value, list) for item in value]

    def policies(self, action: str) -> Iterator[tuple[str, bool]]:
        """OpenCode's resources, and whether each is denied. The last match wins, so global files go last."""
        for rule in Layers(self.documents[::-1]).items("experimental.policies", "policies"):
            named, resource = str(at(rule, "action")), str(at(rule, "resource"))
            if named == "integration.use" and resource.startswith("mcp:"):  # before OpenCode 2.2.3
                named, resource = "mcp.use", resource.removeprefix("mcp:")
            if fnmatchcase(action, named):
                yield resource, at(rule, "effect") == "deny"


@dataclass(frozen=True, slots=True)
class Restrictions:
    server: str
    entry: JsonObject
    layers: Layers

    @property
    def is_disabled(self) -> bool:
        """Whether the user has switched it off. Unlike a denied server, it starts when it is named."""
        disabled, enabled = (str(self.entry.get(key)).lower() for key in ("disabled", "enabled"))
        is_listed = self._is_among(self.layers.items(*_DISABLED_SERVERS))
        return disabled in ("true", "yes", "on") or enabled in ("false", "no", "off") or is_listed

    @property
    def denied_by(self) -> str | None:
        """The setting that denies a server of this name."""
        for path in _DENIED_SERVERS:
            if self._is_among(self.layers.items(path)):
                return path
        for path in _ALLOWED_SERVERS:
            lists = (names for names in self.layers.values(path) if isinstance(names, list) and names)
            if not all(map(self._is_among, lists)):
                return path
        if self.server in (at(rule, "serverName") for rule in self.layers.items("deniedMcpServers")):
            return "deniedMcpServers"
        verdicts = [deny for name, deny in self.layers.policies("mcp.use") if fnmatchcase(self.server, name)]
        return "policies" if verdicts and verdicts[-1] else None

    def check_entry(self, *, is_command: bool) -> None:
        """Raises for what can be refused before any variable is read or any question asked."""
        if self.denied_by:
            raise _denial(self.denied_by)
        check_keys(self.entry)
        if not is_command:
            return
        # Gemini's `sandbox` is true or a program. VS Code's is an object, which `sandboxEnabled` turns on.
        sandboxes = (self.entry.get("sandbox"), *self.layers.values("sandbox", "tools.sandbox"))
        if self.entry.get("sandboxEnabled") or any(
            at(sandbox, "enabled") and at(sandbox, "command") if isinstance(sandbox, dict) else sandbox
            for sandbox in sandboxes
        ):
            raise unsupported("runs it in a sandbox")
        if (
            self.entry.get("environment_id") or self.entry.get("experimental_environment") or "local"
        ) != "local":
            raise unsupported("runs it on a remote executor")

    def check_target(self, target: Command | Url) -> None:
        """Claude Code's lists, which can also name a command or a URL."""
        key = "serverCommand" if isinstance(target, Command) else "serverUrl"
        if any(self._matches(at(rule, key), target) for rule in self.layers.items("deniedMcpServers")):
            raise _denial("deniedMcpServers")
        managed = [
            document for document in self.layers.documents if document.get("allowManagedMcpServersOnly")
        ]
        layers = Layers(managed[:1]) if managed else self.layers
        if not layers.values("allowedMcpServers"):
            return
        rules = layers.items("allowedMcpServers")
        # Once a list has a command or a URL, a server of that kind cannot pass by its name.
        if patterns := [at(rule, key) for rule in rules if at(rule, key)]:
            is_allowed = any(self._matches(pattern, target) for pattern in patterns)
        else:
            is_allowed = self.server in (at(rule, "serverName") for rule in rules)
        if not is_allowed:
            raise _denial("allowedMcpServers")

    def _matches(self, pattern: Json, target: Command | Url) -> bool:
        if isinstance(target, Url):
            return isinstance(pattern, str) and _matches_url(target.url, pattern)
        if not isinstance(pattern, list):
            return False
        as_written = [self.entry.get("command"), *(self.entry.get("args") or [])]
        return pattern == as_written or with_home(list(map(str, pattern))) == target.argv

    def _is_among(self, names: list[Json]) -> bool:
        """Gemini ignores case here, and writes names in lower case."""
        return self.server.strip().lower() in (str(name).strip().lower() for name in names)


def _denial(path: str) -> UsageError:
    return UsageError(f'It is denied by "{path}" in its client\'s settings, so it was not started.')


def _matches_url(url: str, pattern: str) -> bool:
    """Part by part, so that the `*` of `https://*.example.com/` cannot reach into a path."""
    (scheme, host, path), (any_scheme, any_host, any_path) = (
        _URL_PARTS.findall(u)[0] for u in (url, pattern)
    )
    usual_port = ":443" if scheme.lower() == "https" else ":80"
    hosts = (host.removesuffix(usual_port).rstrip("."), host if ":" in host else host + usual_port)
    return (
        fnmatchcase(scheme.lower(), any_scheme.lower() or "*")
        and any(_matches_text(each.lower(), any_host.lower()) for each in hosts)
        and _matches_text(path or "/", any_path or "*")
    )


def _matches_text(text: str, pattern: str) -> bool:
    """Only `*` is special. `?` and `[` are ordinary in a URL."""
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))
