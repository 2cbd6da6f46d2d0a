"""Finds the features, on first use, and answers what they have declared."""

import importlib
import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from dhee.memory.core.declarations import Area, Feature, Kind, Late
from dhee.store.documents import SCRATCH, SIDE_FILE, Document

if TYPE_CHECKING:
    from dhee.memory.core.verbs import Verb

FOLDER = "folder"
_OWN_KINDS = (
    Kind(FOLDER, is_searched=False, shows_use=False),
    Kind(SCRATCH, is_searched=False, shows_use=False),
    Kind(SIDE_FILE, is_searched=False, shows_use=False, takes_any_name=True),
)


@cache
def features() -> list[Feature]:
    """A feature is a floor, or a folder of `memory`, that has a `feature.py`."""
    top = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    folders = sorted([*os.listdir(top), *(f"memory/{name}" for name in os.listdir(f"{top}/memory"))])
    declaring = (folder.replace("/", ".") for folder in folders if os.path.exists(f"{top}/{folder}/feature.py"))
    found: list[Feature] = [importlib.import_module(f"dhee.{package}.feature").FEATURE for package in declaring]
    return sorted(found, key=lambda feature: feature.order)


@cache
def kinds() -> dict[str, Kind]:
    return {kind.name: kind for kind in (*_OWN_KINDS, *(kind for feature in features() for kind in feature.kinds))}


def kind_of(document: Document) -> Kind:
    """A kind that no feature declares has the defaults."""
    return kinds().get(document.kind) or Kind(document.kind)


def tags() -> list[str]:
    """The names of the elements of a context block."""
    named = (kind for kind in kinds().values() if kind.tag)
    return [tag for kind in named for tag in (kind.tag, *(kind.other_tag or ())[:1])]


def areas() -> list[Area]:
    return [area for feature in features() for area in feature.areas]


@lru_cache
def _stored_areas(first_name: str) -> list[tuple[list[str], Area]]:
    split = ((area.pattern.split("/"), area) for area in areas() if area.is_stored)
    return [(parts, area) for parts, area in split if parts[1] == first_name]


_NOWHERE = Area("", is_stored=False, is_gated=False)


def stored_area(path: str) -> tuple[Area, str | None]:
    """The area that stores `path`, and its top folder. Elsewhere, an area in which nothing has a meaning, and None."""
    names = path.split("/")
    for parts, area in _stored_areas(names[1]) if names[1:] else ():
        if len(parts) <= len(names) and all(p == n or p[:1] == "{" for p, n in zip(parts, names, strict=False)):
            return area, "/".join(names[: len(parts)])
    return _NOWHERE, None


def area_at(path: str) -> Area:
    return stored_area(path)[0]


@cache
def verbs() -> dict[str, "Verb[..., Any] | Late"]:
    return {verb.name: verb for feature in features() for verb in feature.verbs}


def verb(name: str) -> "Verb[..., Any]":
    found = verbs()[name]
    return found.load() if isinstance(found, Late) else found
