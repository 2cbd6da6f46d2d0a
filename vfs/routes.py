"""The table of every area's routes. The first route that has something at a path wins; under them lie the documents."""

from collections.abc import Iterator
from functools import cache

from dhee.memory.core import Area, Dir, registry
from dhee.memory.core.routes import Route
from dhee.vfs import root


class Table:
    def __init__(self, areas: list[Area]) -> None:
        self.routes = [route for area in areas for route in area.routes or [Dir(area.pattern)]]
        self._not_in_grep = [_parts(area.pattern) for area in areas if not area.in_grep]
        self._by_top: dict[str, list[tuple[list[str], Route]]] = {}
        for route in self.routes:
            parts = _parts(route.pattern)
            self._by_top.setdefault(parts[0] if parts else "", []).append((parts, route))

    def matching(self, path: str) -> Iterator[tuple[Route, list[str]]]:
        """The routes whose pattern fits `path`, each with the values of its {parts}."""
        names = _parts(path)
        for parts, route in self._by_top.get(names[0] if names else "", ()):
            if (values := _fit(parts, names)) is not None:
                yield route, values

    def keeps_grep_out(self, folder: str) -> bool:
        return any(_fit(parts, _parts(folder)) is not None for parts in self._not_in_grep)

    def fixed_names(self, folder: str) -> list[str]:
        names = _parts(folder)
        routes = self._by_top.get(names[0], []) if names else [r for group in self._by_top.values() for r in group]
        return [
            parts[-1]
            for parts, _ in routes
            if parts and parts[-1][0] not in "{." and _fit(parts[:-1], names) is not None
        ]


def _parts(path: str) -> list[str]:
    return path.split("/")[1:] if path != "/" else []


def _fit(parts: list[str], names: list[str]) -> list[str] | None:
    if parts and parts[-1].endswith("...}") and len(names) >= len(parts):
        names = [*names[: len(parts) - 1], "/" + "/".join(names[len(parts) - 1 :])]
    if len(parts) != len(names) or any(p != n and p[0] != "{" for p, n in zip(parts, names, strict=True)):
        return None
    return [name for part, name in zip(parts, names, strict=True) if part[0] == "{"]


@cache
def table(*, of_a_snapshot: bool = False) -> Table:
    return Table([area for area in (*root.AREAS, *registry.areas()) if area.in_snapshots or not of_a_snapshot])
