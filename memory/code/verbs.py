"""`impact` and `locate`."""

from dhee.memory.code import changes, indexing
from dhee.memory.code.impact import Impact
from dhee.memory.code.locate import Located
from dhee.memory.code.rows import Row, listed
from dhee.memory.core import Answer, Flag, View, verb
from dhee.store.errors import UsageError
from dhee.store.text import plural

_LIMIT = Flag("-n --limit", "how many rows of each list (default 5)", "N")


def _check(limit: int) -> None:
    if limit < 1:
        raise UsageError(f"the limit is {limit}; it must be 1 or more")


@verb("[PATH|SYMBOL...]", limit=_LIMIT)
def impact(view: View, *subjects: str, limit: int = 5) -> Answer[dict[str, list[Row]]]:
    """List what a change may break, and the tests to run first. With no argument, for the uncommitted change.

    A symbol is a name such as `total`, `Cart.total` or `cart.py:total`.
    """
    _check(limit)
    with indexing.opened(view.memory) as repository:
        asked = changes.named(repository, subjects) if subjects else changes.uncommitted(repository)
        if not asked:
            notice = "nothing is uncommitted; name a file or a symbol"
            return Answer({"files": [], "tests": []}, "", [*repository.notices, notice])
        found = Impact(repository, asked)
        files, tests = found.files(limit), found.tests(limit)
        unlisted = len(found.direct - {row["path"] for row in (*files, *tests)})
    lines = (
        ["May break, or need to change too:", *listed(files)] if files else ["No other file is known to be tied to it."]
    )
    lines += ["Run these first:", *listed(tests)] if tests else ["No test is known to be tied to it; run them all."]
    lines += [f"Not listed: {plural(unlisted, 'more direct user')}; --limit shows them."] if unlisted else []
    return Answer({"files": files, "tests": tests}, "\n".join(lines), repository.notices)


@verb("TEXT", prose=True, limit=_LIMIT)
def locate(view: View, text: str, *, limit: int = 5) -> Answer[dict[str, list[Row]]]:
    """List the files that a task is likely to touch."""
    _check(limit)
    if not text.strip():
        raise UsageError("the task is empty; say what is to be done")
    with indexing.opened(view.memory) as repository:
        files = Located(repository, text).files(limit)
    notice = None if files else "no file or commit has any of these words"
    return Answer({"files": files}, "\n".join(listed(files, indent="")), [*repository.notices, notice])
