"""/code and /symbols: the folders of a checkout, read from its index."""

import os

from dhee.memory.code import cards, indexing, roles
from dhee.memory.core import Content, DirEntry, Memory, View
from dhee.memory.core.projects import Checkout
from dhee.memory.core.routes import DIRECTORY, READ_ONLY
from dhee.store.text import fingerprint

_WHILE_LOOKING = 0.5  # seconds that a look spends on the index
_LAGS = "THE-INDEX-LAGS"  # A listing has no other way to say so.

# The work trees to which this process has pointed a caller. No other can be reached by guessing a path.
_pointed_at: dict[str, Checkout] = {}


def _folder(view: View) -> str:
    checkout = view.memory.checkout
    if not (checkout and checkout.root):
        return "/.code/(not in a git repository)"
    _pointed_at[name := fingerprint(os.fsencode(checkout.root)).hex()[:12]] = checkout
    return f"/.code/{name}"


def code_link(view: View) -> str:
    return f"{_folder(view)}/code"


def symbols_link(view: View) -> str:
    return f"{_folder(view)}/symbols"


def is_checkout(view: View, checkout: str) -> bool:
    return checkout in _pointed_at and os.path.exists(f"{_pointed_at[checkout].root}/.git")


def _seen_from(view: View, checkout: str) -> Memory:
    return view.memory.standing_in(_pointed_at[checkout], _pointed_at[checkout].root or "")


def _paths(view: View, checkout: str) -> list[str]:
    def read() -> list[str]:
        with indexing.opened(_seen_from(view, checkout), _WHILE_LOOKING) as repository:
            known = repository.every_file.items()
            own = [path for path, file in known if file.role in roles.CODE or roles.is_program(path)]
            return [*own, _LAGS] if repository.lags else own

    return view.recent(("code", checkout), read) if is_checkout(view, checkout) else []


def entries(view: View, checkout: str, path: str = "") -> list[DirEntry]:
    """A card is costly, so it is listed with no size, as the files of /proc are."""
    prefix = f"{path[1:]}/" if path else ""
    below = {
        other.removeprefix(prefix).partition("/")[:2] for other in _paths(view, checkout) if other.startswith(prefix)
    }
    return [DirEntry(name, DIRECTORY if slash else READ_ONLY, 0, 0, live=True) for name, slash in below]


def is_folder(view: View, checkout: str, path: str) -> bool:
    return any(other.startswith(f"{path[1:]}/") for other in _paths(view, checkout))


def card_size(view: View, checkout: str, path: str) -> int | None:
    return 0 if path[1:] in _paths(view, checkout) else None


def card(view: View, checkout: str, path: str) -> Content | None:
    if card_size(view, checkout, path) is None:
        return None
    with indexing.opened(_seen_from(view, checkout), _WHILE_LOOKING) as repository:
        if path[1:] == _LAGS:
            return Content.of("".join(f"{notice}\n" for notice in repository.notices).encode())
        return Content.of(cards.of_file(repository, path[1:]).encode()) if path[1:] in repository.every_file else None


def symbol(view: View, checkout: str, name: str) -> Content | None:
    def read() -> str:
        with indexing.opened(_seen_from(view, checkout), _WHILE_LOOKING) as repository:
            return cards.of_symbol(repository, name)

    text = view.recent(("symbol", checkout, name), read) if is_checkout(view, checkout) and name[0] != "." else ""
    return Content.of(text.encode()) if text else None
