"""Who may ask the server for anything, and how much they may send."""

import secrets
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cr_refiner.errors import InputError
from cr_refiner.formats.limits import MEGABYTE

MAX_REQUEST = 1 * MEGABYTE
MAX_UPLOAD = 32 * MEGABYTE
SHORTEST_TOKEN = 16

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    return host.lower() == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def token_for(host: str, allowed_hosts: Iterable[str], token: str | None) -> str | None:
    """The token to demand. A server that other machines can reach always has one, made up if none was given."""
    if token is None:
        return None if all(map(is_loopback, (host, *allowed_hosts))) else secrets.token_urlsafe(24)
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()) or " " in token:
        raise InputError(
            f"a token is at least {SHORTEST_TOKEN} ASCII characters with no space; leave it out to get one"
        )
    return token


class Guard:
    """Refuses a request before any of it is read.

    The page's own files hold no data and need no token. The API takes it only in a header, which another site cannot
    make a browser send.
    """

    def __init__(self, app: ASGIApp, token: str | None, allowed_hosts: Iterable[str]) -> None:
        self._app, self._token = app, token
        self._names = {name.lower() for name in allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(scope, Headers(scope=scope))):
            challenge = {"www-authenticate": "Bearer"} if refusal[0] == 401 else None
            app = JSONResponse({"error": refusal[1]}, refusal[0], challenge)
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._answers_to(host):
            return 400, "this server does not answer to that host name; start it with --allow-host NAME"
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return 403, "requests from other sites are refused"
        if "/api/" in scope["path"] and (refusal := self._stranger(scope, headers)):
            return refusal
        if "transfer-encoding" in headers:
            return 411, "state the request's length in a Content-Length header"
        limit = MAX_UPLOAD if scope["path"].endswith("/api/uploads") else MAX_REQUEST
        length = headers.get("content-length", "0")
        if not (length.isdecimal() and len(length) < 20 and int(length) <= limit):
            return 413, f"this request is too large; the limit is {limit // MEGABYTE} MB"
        return None

    def _answers_to(self, host: str) -> bool:
        """A name that is not ours may be another site's, pointed at this machine. A bare address cannot be."""
        try:
            parts = urlsplit(f"//{host}")
        except ValueError:
            return False
        name = parts.hostname if parts.netloc == host and "@" not in host else None
        return bool(name and (is_loopback(name) or name in self._names or (self._token and _is_address(name))))

    def _stranger(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        if headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return 403, "requests from other sites are refused"
        if self._token is None:
            client = scope["client"][0] if scope.get("client") else ""
            if _is_address(client) and not is_loopback(client):
                return 403, "this server has no token, so it answers only its own machine; start it with one"
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), self._token.encode()):
            return 401, "this server needs its token; open the link that it printed when it started"
        return None


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
