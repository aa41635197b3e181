"""The one place where the judge's HTTP happens."""

import functools
import ssl
from typing import TYPE_CHECKING, Self

from gate import __version__
from gate.judge.call import CallFailed, Request, Response

if TYPE_CHECKING:
    import httpx

MAX_RESPONSE_BYTES = 16 * 2**20


class HttpConnection:
    """One connection, for one call at a time. httpx's shared pool slows badly under load.

    It has no timeouts of its own: they count per read, so the caller sets one deadline instead.
    """

    def __init__(self, limit: int = MAX_RESPONSE_BYTES) -> None:
        self._limit = limit
        self._transports: dict[str, httpx.AsyncHTTPTransport] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def send(self, request: Request) -> Response:
        import httpx  # a run that is answered from the cache never needs it

        try:
            url, origin = _parse(request.url)
            if origin not in self._transports:
                self._transports[origin] = _transport(origin)
            headers = {"user-agent": f"pairwise-gate/{__version__}", **request.headers}
            response = await self._transports[origin].handle_async_request(
                httpx.Request(request.method, url, headers=headers, content=request.body)
            )
            try:
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > self._limit:
                        raise CallFailed("unavailable", f"the reply is over {self._limit:,} bytes")
            finally:
                await response.aclose()
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            # Other errors can quote a header, and so a key.
            detail = f": {error}" if isinstance(error, httpx.ConnectError) else ""
            message = f"no reply from the server ({type(error).__name__}{detail})"
            raise CallFailed("unavailable", message, retry=True) from None
        return Response(response.status_code, dict(response.headers.items()), bytes(body))


@functools.lru_cache(maxsize=64)
def _parse(address: str) -> "tuple[httpx.URL, str]":
    import httpx

    url = httpx.URL(address)
    return url, f"{url.scheme}://{url.netloc.decode()}"


def _transport(origin: str) -> "httpx.AsyncHTTPTransport":
    import httpx

    tls, proxy = _route(origin)
    return httpx.AsyncHTTPTransport(verify=tls, proxy=proxy, limits=httpx.Limits(max_connections=1))


@functools.cache
def _route(origin: str) -> tuple[ssl.SSLContext, str | None]:
    """Worked out once for all connections: loading the trust store is slow."""
    from urllib.request import getproxies, proxy_bypass

    import httpx

    scheme, host = origin.split("://")
    proxies = {} if proxy_bypass(host) else getproxies()
    tls = (
        httpx.create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    proxy = proxies.get(scheme) or proxies.get("all")
    return tls, f"http://{proxy}" if proxy and "://" not in proxy else proxy
