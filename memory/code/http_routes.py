"""The HTTP routes that a file declares. A prefix that is added where a router is mounted is not followed."""

import re
from typing import NamedTuple

_VERBS = "get|post|put|patch|delete|head|options"
_PATH = r"""\s*(?:(?:value|path)\s*=\s*)?\{?r?["'`](?P<path>%s[^"'`\n]*)["'`]"""
_QUOTED_PATH = r"""/(?<=["'` ]/)[^"'`\n]*["'`]"""
# Each has a sign, which is cheap to look for, and without which it need not be tried.
_FORMS = [
    # Flask and FastAPI; Actix and Rocket
    (_QUOTED_PATH, rf"(?:@[\w.]+\.|#\[)(?P<verb>{_VERBS}|route|api_route|websocket)\({_PATH % '/'}(?P<rest>.*)"),
    # Spring, NestJS and JAX-RS
    ("@[A-Z]", rf"@(?P<verb>Get|Post|Put|Patch|Delete|Request|Path|Controller)(?:Mapping)?\({_PATH % ''}(?P<rest>.*)"),
    # Express, Hono, Fastify, Gin, Echo, chi, net/http and Axum. A client's call has no handler, or is awaited.
    (
        _QUOTED_PATH,
        rf"^\s*(?!axios|https?\.(?:get|post|Get|Post)|\w*(?:[cC]lient|requests?|session)\.)[\w.]*\."
        rf"(?P<verb>(?i:{_VERBS}|all|any|route|handle(?:func)?))\({_PATH % '(?:[A-Z]+ )?/'}\s*,(?P<rest>.*)",
    ),
    ("urlpatterns", rf"^\s*(?:urlpatterns.*)?\b(?P<verb>re_path|path)\({_PATH % ''}\s*,(?P<rest>)"),  # Django
    # Rails and Sinatra
    ("routes|Sinatra|sinatra", rf"^\s*(?P<verb>{_VERBS}) {_PATH % ''}(?P<rest>)"),
    ("routes", r"^\s*(?P<verb>resources?) :(?P<path>\w+)(?P<rest>)"),
]


class Route(NamedTuple):
    method: str  # ANY if it is not said
    path: str
    line: int


def read(text: str) -> list[Route]:
    found = []
    for sign, form in _FORMS:
        for match in re.finditer(form, text, re.MULTILINE) if re.search(sign, text) else ():
            line = text[text.rfind("\n", 0, match.start("verb")) + 1 : match.start("verb")]
            if not line.lstrip().startswith(("//", "# ", "*", ">>>")):
                found.append(_route(match, text.count("\n", 0, match.start("verb")) + 1))
    return sorted(set(found), key=lambda route: route.line)[:500]


def _route(match: re.Match[str], line: int) -> Route:
    method, _, path = match["path"].rpartition(" ")
    listed = re.findall(rf"""["'.]({_VERBS.upper()})\b|[ (.]({_VERBS})\(""", match["rest"])
    if re.fullmatch(_VERBS, match["verb"].lower()):
        method = match["verb"]
    method = method or ",".join(map("".join, listed)) or "ANY"
    return Route(method.upper(), path if path.startswith(("/", "^")) else f"/{path}", line)
