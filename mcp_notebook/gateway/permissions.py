"""What a script may reach: the gateway, and whatever its flags grant."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from mcp_notebook import masking

GRANTS = ("net", "read", "write", "env", "run", "sys", "import")
URL_VARIABLE = "TOOLSCRIPT_GATEWAY_URL"
# What Deno needs to fetch packages from where the user is.
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_FOR_FETCHING = (*_PROXIES, *map(str.lower, _PROXIES), "NPM_CONFIG_REGISTRY", "SSL_CERT_FILE", "DENO_CERT")


def deno_flags(granted: Mapping[str, str], url: str, modules: Sequence[Path]) -> dict[str, str]:
    """Deno's flag for each permission. A grant is a comma-separated list, or empty for everything."""
    address = urlsplit(url).netloc
    readable = ",".join(str(module).replace(",", ",,") for module in modules)
    always = {"net": address, "import": address, "env": URL_VARIABLE, "read": readable}
    flags = {}
    for kind in GRANTS:
        if granted.get(kind) == "":
            flags[kind] = f"--allow-{kind}"
        elif scope := ",".join(filter(None, (always.get(kind), granted.get(kind)))):
            flags[kind] = f"--allow-{kind}={scope}"
    return flags


def environment(granted: Mapping[str, str], url: str) -> dict[str, str]:
    names = (granted["env"] or "*").split(",") if "env" in granted else []
    prefixes = tuple(name.removesuffix("*") for name in names if name.endswith("*"))
    names += [name for name in os.environ if name.startswith(prefixes)]
    names += ["PATH"] if "run" in granted else []
    may_fetch = "import" in granted or "net" in granted
    names += _FOR_FETCHING if may_fetch else ()
    passed = {name: os.environ[name] for name in names if name in os.environ}
    for name, value in passed.items():
        masking.note_value(name, value)
    direct = ",".join(filter(None, (passed.get("NO_PROXY"), passed.pop("no_proxy", ""), "127.0.0.1")))
    trust = {"DENO_TLS_CA_STORE": "mozilla,system"} if may_fetch else {}
    return passed | trust | {URL_VARIABLE: url, "NO_PROXY": direct}
