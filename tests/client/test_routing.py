"""Proxies and certificates. Every proxy here is a server of the test's own."""

import ipaddress
import os
import ssl
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from mcp_notebook import ConnectError, connect, tools
from mcp_notebook.client.routing import proxy_setting
from tests.support.http_servers import Handler, serving
from tests.support.lab import free_port
from tests.support.scripted import Status, scripted_over
from tests.support.tools import cli

ELSEWHERE = "http://mcp.invalid/mcp"  # which only the proxy is told of, so it is never looked up


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def certificate(tmp_path):
    """A self-signed one for 127.0.0.1, in one file with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = serialization.Encoding.PEM
    (path := tmp_path / "test.pem").write_bytes(
        made.add_extension(address, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


def test_a_certificate_that_is_not_trusted_is_named_with_the_way_to_trust_it(certificate, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with scripted_over("json", tls=tls) as server:
        with pytest.raises(ConnectError, match=r"not trusted: self.signed.*SSL_CERT_FILE") as raised:
            connect("s", server.source)
        assert not raised.value.is_transient
        assert connect("trusting", server.source, ca_file=certificate).state == "connected"
        entry = {"url": server.source, "requestOptions": {"caBundlePath": str(certificate)}}
        assert connect("configured", config={"mcpServers": {"configured": entry}}).state == "connected"
        with pytest.raises(ConnectError, match="not trusted"):
            connect("s", server.source)
        with pytest.raises(ValueError, match="holds no PEM certificate"):
            connect("s", server.source, ca_file=__file__)
        monkeypatch.setenv("SSL_CERT_FILE", "no-such-file.pem")
        with pytest.raises(ConnectError, match="SSL_CERT_FILE names no-such-file"):
            connect("s", server.source)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert connect("s", server.source).state == "connected"


def test_https_to_a_server_without_it_is_named():
    with scripted_over("json") as server, pytest.raises(ConnectError, match="No TLS connection"):
        connect("s", server.source.replace("http:", "https:"))


@pytest.mark.parametrize("proxy", ["http://127.0.0.1:{}", "socks://127.0.0.1:{}"])
def test_this_machine_is_reached_without_a_proxy(proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", proxy.format(free_port()))
    with scripted_over("json") as server:
        assert connect("s", server.source).state == "connected"


def test_another_host_is_reached_through_the_proxy_and_its_refusal_is_blamed_on_it(monkeypatch):
    with scripted_over("json") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.source.removesuffix("/mcp"))
        connect("s", ELSEWHERE)
        proxy.answers["tools/call"] = Status(407)
        with pytest.raises(ConnectError, match="HTTP 407 through the proxy in HTTP_PROXY"):
            tools.s.echo()


@pytest.mark.parametrize("proxy", ["http://127.0.0.1:{}", "socks://127.0.0.1:{}"])
def test_a_proxy_that_cannot_be_used_is_named(proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", proxy.format(free_port()))
    with pytest.raises(ConnectError, match=r"through the proxy in ALL_PROXY.*NO_PROXY"):
        connect("s", ELSEWHERE)


@pytest.mark.parametrize(
    ("exempt", "setting"),
    [("other.invalid", "HTTP_PROXY"), ("a, .invalid", None), ("*.invalid", None), ("*", None)],
)
def test_no_proxy_exempts_a_host(exempt, setting, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", exempt)
    assert proxy_setting(httpx2.URL(ELSEWHERE)) == setting


class SaysItsPath(Handler):
    def do_GET(self):
        self.reply(200, self.path)


def fetched_by_a_script(url, folder):
    (folder / "fetch.ts").write_text(f"console.log(await (await fetch({url!r})).json());")
    return cli("run", str(folder / "fetch.ts"), "--demo", "--allow-net").stdout.strip()


@pytest.mark.parametrize(("exempt", "is_proxied"), [("", True), ("localhost", False)])
def test_a_script_goes_by_the_lower_case_proxy_variables(tmp_path, monkeypatch, exempt, is_proxied):
    with serving(SaysItsPath) as server:
        monkeypatch.setenv("http_proxy", server.url)
        monkeypatch.setenv("no_proxy", exempt)
        url = f"http://localhost:{server.server_port}/page"
        assert fetched_by_a_script(url, tmp_path) == (url if is_proxied else "/page")


def test_a_script_trusts_deno_cert(certificate, tmp_path, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    monkeypatch.setenv("DENO_CERT", str(certificate))
    with serving(SaysItsPath, tls=tls) as server:
        assert fetched_by_a_script(f"{server.url}/page", tmp_path) == "/page"
