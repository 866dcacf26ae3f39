"""Requests to one workspace of a server."""

import encodings.idna  # noqa: F401  A background thread would import it, and a fork in that moment deadlocks the child.
import json
import ssl
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.parse import quote, urlsplit

from ._problems import RevlineError

BODY_BYTES = 2 * 1024 * 1024


@dataclass(frozen=True)
class Answer:
    status: int
    body: Any
    etag: str | None


def segment(name: str) -> str:
    return quote(name, safe="", errors="replace")


def is_refusal(error: RevlineError, *statuses: int) -> bool:
    """Whether Revline itself, and not a proxy in front of it, answered with one of these."""
    return error.code != "unreachable" and error.status in statuses


class Api:
    def __init__(self, url: str, workspace: str, token: str) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise RevlineError("invalid", "Revline's url must begin with http:// or https://, and name a host.")
        if not (token and token.isascii() and token.isprintable()):
            raise RevlineError("unauthenticated", "Give a worker's token, as `token` or in REVLINE_TOKEN.")
        self.base = f"{url.rstrip('/')}/v1/workspaces/{segment(workspace)}"
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        # It has no handler for redirects, which would carry the token elsewhere.
        self._opener = urllib.request.OpenerDirector()
        self._opener.addheaders = [("User-Agent", "revline-sdk-python")]
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.UnknownHandler())
        if address.scheme == "https":
            self._opener.add_handler(urllib.request.HTTPSHandler(context=ssl.create_default_context()))
        if address.hostname not in ("localhost", "::1") and not address.hostname.startswith("127."):
            self._opener.add_handler(urllib.request.ProxyHandler(urllib.request.getproxies_environment()))

    def post(self, path: str, body: bytes, key: str | None = None) -> Any:
        if len(body) > BODY_BYTES:
            raise RevlineError("too-large", "A request may have 2 MiB.", 413)
        return self.request(path, body, {"Idempotency-Key": key} if key else {}, timeout=15).body

    def request(self, path: str, body: bytes | None, headers: dict[str, str], timeout: float) -> Answer:
        request = urllib.request.Request(self.base + path, body, self._headers | headers)
        try:
            with self._opener.open(request, timeout=timeout) as response:
                status, etag, text = response.status, response.headers["ETag"], response.read()
        except (OSError, HTTPException, ValueError) as error:
            raise RevlineError("unreachable", f"{self.base} cannot be reached: {error}") from error
        try:
            content = json.loads(text)
        except ValueError:
            content = None
        if status in (204, 304) or (status in (200, 201) and isinstance(content, dict)):
            return Answer(status, content, etag)
        match content:
            case {"code": str(code), "detail": str(detail)}:
                raise RevlineError(code, detail, status)
        raise RevlineError("unreachable", f"{self.base} answered {status}, and not as Revline does.", status)
