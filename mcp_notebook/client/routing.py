"""Which proxy a URL goes through. Other proxy settings may be invalid, and loopback uses none."""

import contextlib
import ipaddress
import os
import ssl
import urllib.request

import httpx2

from mcp_notebook.client.failures import UnreadableCertificates


def _is_this_machine(host: str) -> bool:
    with contextlib.suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def _proxy_for(url: httpx2.URL) -> tuple[str, str] | None:
    """Where the proxy is set, and its URL."""
    if _is_this_machine(url.host):
        return None
    proxies = urllib.request.getproxies()
    exempt = {"no": proxies.get("no", "").replace("*.", ".")}
    place = f"{url.host}:{url.port}" if url.port else url.host
    if urllib.request.proxy_bypass_environment(place, exempt):  # type: ignore[attr-defined]
        return None
    for scheme in (url.scheme, "all"):
        if proxy := proxies.get(scheme):
            names = (name for name in (f"{scheme}_proxy", f"{scheme}_proxy".upper()) if name in os.environ)
            return next(names, "the system's settings"), proxy if "://" in proxy else f"http://{proxy}"
    return None


def proxy_setting(url: httpx2.URL) -> str | None:
    """Such as `HTTPS_PROXY`."""
    return proxy[0] if (proxy := _proxy_for(url)) else None


class RoutingTransport(httpx2.AsyncBaseTransport):
    def __init__(self, ca_file: str | None = None) -> None:
        self._ca_file = ca_file
        self._by_origin: dict[tuple[str, str, int | None], httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        if (origin := (url.scheme, url.host, url.port)) not in self._by_origin:
            proxy = _proxy_for(url)
            try:
                self._by_origin[origin] = httpx2.AsyncHTTPTransport(
                    verify=url.scheme == "https"
                    and self._trust(),  # plain HTTP need not wait for the certificates to load
                    proxy=proxy[1] if proxy else None,
                    limits=httpx2.Limits(max_connections=None),
                )
            except (ValueError, ImportError, httpx2.InvalidURL) as error:
                raise httpx2.ProxyError("the proxy cannot be used") from error
            except OSError as error:
                raise UnreadableCertificates(os.environ.get("SSL_CERT_FILE", "")) from error
        return await self._by_origin[origin].handle_async_request(request)

    def _trust(self) -> ssl.SSLContext:
        context = httpx2.create_ssl_context()
        if self._ca_file:
            context.load_verify_locations(self._ca_file)
        return context

    async def aclose(self) -> None:
        for transport in self._by_origin.values():
            await transport.aclose()
