"""What every request must pass. Any web page that the user visits can send requests to a local port."""

import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 24 << 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


class Guard:
    """There is no cookie, since a browser would send it to every other server on this machine too."""

    def __init__(self, app: ASGIApp, token: str, names: Collection[str], *, any_address: bool) -> None:
        self._app, self._token, self._any_address = app, token.encode(), any_address
        self._names = {*_LOOPBACK, *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            refusal = self._refusal(Request(scope))
            await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> JSONResponse | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_ours(host):
            return JSONResponse({"error": "this server does not go by that name; start it with --allow-host NAME"}, 403)
        if origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}"):
            return JSONResponse({"error": "requests from other web pages are refused"}, 403)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else request.query_params.get("token", "")
        if not hmac.compare_digest(given.encode(errors="replace"), self._token):
            advice = "use the address that Dhee printed, or send `Authorization: Bearer TOKEN`"
            return JSONResponse(
                {"error": f"the token is missing or wrong; {advice}"}, 401, {"www-authenticate": "Bearer"}
            )
        return None

    def _is_ours(self, host: str) -> bool:
        """A name could have been pointed at this machine by whoever owns it. An address cannot."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return "@" not in host and (name in self._names or (self._any_address and bool(ipaddress.ip_address(name))))
        except ValueError:
            return False
