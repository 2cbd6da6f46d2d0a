"""/router and /context."""

from dhee.memory.core import Content, View, places
from dhee.router import expansion
from dhee.store import pointers


def pointer_names(view: View) -> list[str]:
    return [pointer.name for pointer in pointers.live(view.memory.db)]


def pointer_link(view: View, name: str) -> str | None:
    return f"{places.RAW}/{name}" if pointer_content(view, name) else None


def pointer_content(view: View, name: str) -> Content | None:
    db = view.memory.db
    pointer = pointers.find(db, name)
    if pointer is None:
        return None
    expansion.require_live(pointer)
    return Content(pointer.size, lambda at, size: pointers.read(db, pointer, at, size), int(pointer.at * 1e9), name)


def router_policy(view: View) -> Content:
    import json

    from dhee.router import policy

    return Content.of(json.dumps(policy.describe(view.memory), indent=2).encode() + b"\n")


def router_report(view: View) -> Content:
    from dhee.router import report

    return Content.of(report.render(report.build(view.memory)).encode())


def context_link(view: View) -> str:
    from dhee.memory.search.tree import callers_folder

    return f"{callers_folder(view)}/context"


def context(view: View, project: str, task: str) -> Content | None:
    from dhee.memory.search.tree import is_query, question_in, seen_from
    from dhee.router.context.compiler import Request, compile_context

    if not is_query(view, project, task):
        return None
    request = Request(question_in(task))
    text = view.recent(("context", project, task), lambda: compile_context(seen_from(view, project), request).text)
    return Content.of(f"{text}\n".encode() if text else b"")
