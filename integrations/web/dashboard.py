"""`dhee ui`: one page, and the routes behind it. They are the page's own, and no public interface."""

import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route

from dhee.integrations.access import Access
from dhee.integrations.web import json_routes
from dhee.integrations.web.views import activity, conflicts, episodes, files, providers, review, router, skills

_PAGE = Path(__file__).parent / "page"
_View = Callable[..., object]
# Each takes the memory, and then the request's fields.
_ROUTES: dict[str, tuple[_View, ...]] = {
    "GET": (
        activity.pulse,
        activity.overview,
        activity.events,
        review.queue,
        review.candidate,
        files.search,
        files.browse,
        episodes.episodes,
        episodes.episode,
        skills.skills,
        skills.skill,
        router.calls,
        router.call,
        conflicts.conflicts,
        providers.providers,
    ),
    "POST": (
        files.verb,
        review.decide,
        review.edit,
        review.answer,
        conflicts.resolve,
        providers.choose,
        providers.key,
        providers.test,
    ),
}


def build(access: Access) -> Starlette:
    def answer(view: _View, fields: json_routes.Fields) -> object:
        project = str(fields.pop("project", "") or "")
        return json_routes.call(partial(view, access.in_project(project)), fields)

    routes = [
        json_routes.route(access, method, f"/api/{view.__name__}", partial(answer, view))
        for method, views in _ROUTES.items()
        for view in views
    ]
    return Starlette(routes=[Route("/", _page), *routes])


def _page(request: Request) -> HTMLResponse:
    """Its style and scripts are put into it, since a browser would ask for them without the token."""
    nonce = secrets.token_urlsafe()
    scripts = [_PAGE / "dom.js", _PAGE / "parts.js", *sorted(_PAGE.glob("views/*.js")), _PAGE / "app.js"]
    style, script = (_PAGE / "style.css").read_text("utf-8"), "\n".join(file.read_text("utf-8") for file in scripts)
    html = (_PAGE / "index.html").read_text("utf-8")
    html = html.replace("<!-- style -->", f'<style nonce="{nonce}">{style}</style>')
    html = html.replace("<!-- script -->", f'<script type="module" nonce="{nonce}">{script}</script>')
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return HTMLResponse(html, headers={"content-security-policy": policy})
