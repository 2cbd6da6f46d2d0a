"""Which files import a file, and which use what it defines. Names are matched; no types are worked out."""

from collections.abc import Iterable
from typing import NamedTuple

from dhee.memory.code import imports, reading
from dhee.memory.code.checkouts import Repository
from dhee.memory.code.outlines import Symbol

_DISTINCT = 8  # characters, from which a name that only one file defines is taken to be that file's


class Use(NamedTuple):
    name: str
    line: int
    is_imported: bool

    def __str__(self) -> str:
        return f"{'imports' if self.is_imported else 'uses'} `{self.name}`"


def importers(repository: Repository, path: str) -> set[str]:
    return {
        importer
        for key in imports.keys_for(path)
        for term, content, _ in repository.index.holders_from(f"{reading.MODULE}{key} ")
        for importer in repository.paths_of(content)
        if importer != path and imports.means(importer, term.partition(" ")[2], path, repository.files)
    }


def imported_by(repository: Repository, path: str, terms: Iterable[str]) -> set[str]:
    modules: dict[str, list[str]] = {}
    for key, _, module in (term[1:].partition(" ") for term in terms if term[0] == reading.MODULE):
        modules.setdefault(key, []).append(module)
    hints = [key for key in modules if key != "."]
    return {
        other
        for other in repository.code
        if other != path and ("." in modules or any(hint in other for hint in hints))
        for key in imports.keys_for(other)
        if any(imports.means(path, module, other, repository.files) for module in modules.get(key, ()))
    }


def outermost(path: str, symbols: list[Symbol]) -> list[Symbol]:
    """Those that no type holds. A namespace is no type, but Rust's `impl` stands for one."""
    around = {"", *(symbol.name for symbol in symbols if symbol.sort == "block" and not path.endswith(".rs"))}
    return [symbol for symbol in symbols if symbol.name.rpartition(".")[0] in around]


def users(repository: Repository, path: str, symbols: Iterable[Symbol], importing: set[str]) -> dict[str, list[Use]]:
    """The files that use these symbols of the file at `path`, each with its uses, the rarest first."""
    # A constructor or an operator is used by its type's name.
    owners = {s.short_name: s.name.partition(".")[0] if s.depth else "" for s in symbols if s.can_be_used}
    names = [name for name in owners if not name.startswith("__")]
    defined, taken = (
        repository.holders([sort + name for name in names]) for sort in (reading.DEFINITION, reading.TAKEN)
    )
    used = repository.holders([reading.USE + name for name in {*names, *owners.values()}])
    found: dict[str, list[Use]] = {}
    for name in sorted(names, key=lambda name: len(used.get(name, ()))):
        rivals, owner = defined.get(name, {}).keys() - {path}, owners[name]
        for user, line in used.get(name, {}).items():
            is_imported = user in taken.get(name, ())
            is_near = user in importing or imports.sees_without_import(user, path)
            if rivals:  # Only an import, or the name of its type, tells this one from the others.
                is_its = is_near and user not in rivals and (not owner or user in used.get(owner, ()))
            else:
                is_its = is_near or (
                    imports.are_kin(user, path) and (len(name) >= _DISTINCT or (is_imported and not owner))
                )
            if is_its and user != path:
                found.setdefault(user, []).append(Use(name, line, is_imported and not owner))
    return found
