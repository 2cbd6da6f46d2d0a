"""Listening, and turning a function into a route that speaks JSON."""

import errno
import ipaddress
import json
import socket
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

import pydantic
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dhee.integrations import logs
from dhee.integrations.access import Access
from dhee.integrations.mcp.replies import complaint
from dhee.integrations.web.guard import LARGEST_BODY, Guard
from dhee.store.errors import DheeError, Invalid, UsageError
from dhee.store.text import valid

T = TypeVar("T")
Fields = dict[str, Any]
_STATUS = {
    errno.EINVAL: 400,
    errno.EACCES: 403,
    errno.EPERM: 403,
    errno.ENOENT: 404,
    errno.EEXIST: 409,
    errno.EFBIG: 413,
    errno.EBUSY: 503,
}


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        reason = (
            "it is in use" if getattr(error, "errno", None) == errno.EADDRINUSE else getattr(error, "strerror", error)
        )
        raise Invalid(f"cannot listen on {host}, port {port}: {reason}; give another --host or --port") from None


def is_private(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def run(app: Starlette, listener: socket.socket, token: str, names: Collection[str]) -> None:
    """Until it is interrupted. There is no access log, since an address may hold the token."""

    def no_route(request: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 500
        return JSONResponse({"error": f"no route takes {request.method} {request.url.path}"}, status)

    app.add_exception_handler(HTTPException, no_route)
    guarded = Guard(app, token, [listener.getsockname()[0], *names], any_address=not is_private(listener))
    config = uvicorn.Config(
        guarded, log_level="critical", access_log=False, proxy_headers=False, ws="none", timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def route(access: Access, method: str, path: str, work: Callable[[Fields], object]) -> Route:
    """`work` runs in a thread, with the fields of the query or of the JSON body."""

    def answer(fields: Fields) -> object:
        try:
            return work(fields)
        finally:
            access.refresh_exports()

    async def endpoint(request: Request) -> Response:
        try:
            query = {name: value for name, value in request.query_params.items() if name != "token"}
            result, status = await run_in_threadpool(answer, query if method == "GET" else await _body(request)), 200
        except DheeError as error:
            result, status = {"error": str(error)}, _STATUS.get(error.errno, 500)
        except Exception as error:  # noqa: BLE001
            result, status = {"error": logs.record(access.home, error)}, 500
        return Response(json.dumps(result), status, media_type="application/json")

    return Route(path, endpoint, methods=[method])


async def _body(request: Request) -> Fields:
    data = bytearray()
    async for part in request.stream():
        data += part
        if len(data) > LARGEST_BODY:
            raise Invalid(f"the body is over the limit of {LARGEST_BODY >> 20} MiB")
    try:
        fields = json.loads(data or b"{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise UsageError("the body must be one JSON object")
    return {valid(name): valid(value) if isinstance(value, str) else value for name, value in fields.items()}


def call(function: Callable[..., T], fields: Mapping[str, Any]) -> T:
    """With the fields as its keywords, checked against its signature."""
    try:
        return pydantic.validate_call(config={"arbitrary_types_allowed": True})(function)(**fields)
    except pydantic.ValidationError as error:
        raise UsageError(complaint(error)) from None
