"""`dhee serve`: MCP at /mcp, and the four verbs and the shell as JSON. None of it reaches the host."""

from functools import partial

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette

from dhee.integrations.access import Access
from dhee.integrations.api import ContextWorkspace, Dhee, over
from dhee.integrations.mcp import server
from dhee.integrations.web import json_routes
from dhee.integrations.web.guard import LARGEST_BODY
from dhee.store.errors import UsageError

NAMES = ("remember", "recall", "context", "checkpoint", "shell")


class _Remote(Dhee):
    """For one request. Its caller cannot read this process's log."""

    notice: str | None = None

    def _warn(self, notice: str) -> None:
        self.notice = notice


def build(access: Access) -> Starlette:
    app = server.build(access).streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=LARGEST_BODY,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # The guard does that.
    )
    app.router.routes += [
        json_routes.route(access, "POST", f"/v1/{name}", partial(_answer, access, name)) for name in NAMES
    ]
    return app


def _answer(access: Access, name: str, fields: json_routes.Fields) -> object:
    """The fields and the results are those of the Python interface."""
    repo, agent = (fields.pop(field, None) or "" for field in ("repo", "agent_id"))
    if not isinstance(repo, str) or not isinstance(agent, str):
        raise UsageError("`repo` and `agent_id` must be text")
    own = access.for_request(repo, agent)
    if name == "shell":
        return json_routes.call(over(ContextWorkspace, own).execute, fields).to_dict()
    dhee = over(_Remote, own)
    result = json_routes.call(getattr(dhee, name), fields)
    return {"results": result, "notice": dhee.notice} if name == "recall" else result
