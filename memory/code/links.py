"""Which files import a file, and which use what it defines. Names are matched; no types are worked out."""

import os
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
        for term, content, _ in repository.index.holders_from(
            f"{reading.MODULE}{key} " for key in imports.keys_for(path)
        )
        for importer in repository.paths_of(content)
        if importer != path and imports.means(importer, term.partition(" ")[2], path, repository.files)
    }


def imported_by(repository: Repository, path: str, terms: Iterable[str]) -> set[str]:
    modules: dict[str, list[str]] = {}
    for key, _, module in (term[1:].partition(" ") for term in terms if term[0] == reading.MODULE):
        modules.setdefault(key, []).append(module)
    may_be_meant = imports.paths_with_keys(modules)
    return {
        other
        for other in repository.code
        if other != path and may_be_meant.search(f"/{other}")
        for key in imports.keys_for(other)
        if any(imports.means(path, module, other, repository.files) for module in modules.get(key, ()))
    }


def outermost(path: str, symbols: list[Symbol]) -> list[Symbol]:
    """Those that no type holds. A namespace is no type, but Rust's `impl` stands for one."""
    around = {"", *(symbol.name for symbol in symbols if symbol.sort == "block" and not path.endswith(".rs"))}
    return [symbol for symbol in symbols if symbol.name.rpartition(".")[0] in around]


def users(repository: Repository, path: str, symbols: Iterable[Symbol], importing: set[str]) -> dict[str, list[Use]]:
    """The files that use these symbols of the file at `path`, each with its uses, the rarest first."""
    usable = [symbol for symbol in symbols if symbol.can_be_used and not symbol.short_name.startswith("__")]
    owners = {symbol.short_name: symbol.name.partition(".")[0] if "." in symbol.name else "" for symbol in usable}
    defined = repository.holders([reading.DEFINITION + name for name in owners])
    used = repository.holders([reading.USE + name for name in {*owners, *owners.values()}])
    takings = _takings(repository, path, list(owners))
    found: dict[str, list[Use]] = {}
    for name in sorted(owners, key=lambda name: len(used.get(name, ()))):
        rivals, owner = defined.get(name, {}).keys() - {path}, owners[name]
        # A method, or a name of C, Ruby or the shell, can be used where its file is not imported.
        travels = len(name) >= _DISTINCT and bool(owner or imports.has_global_names(path))
        for user, line in used.get(name, {}).items():
            taking = takings.get((name, user))
            is_near = user in importing or imports.sees_without_import(user, path)
            if taking and not (taking.is_exact if rivals or (owner and taking.is_imported) else taking.may_be_it):
                is_its = False
            elif rivals:  # Only an import, or the name of its type, tells this one from the others.
                is_its = is_near and user not in rivals and (not owner or user in used.get(owner, ()))
            else:
                is_its = is_near or bool(taking) or (travels and imports.are_kin(user, path))
            if is_its and user != path:
                found.setdefault(user, []).append(Use(name, line, bool(taking and taking.is_imported and not owner)))
    return found


class _Taking(NamedTuple):
    is_exact: bool  # the module is the file in question
    may_be_it: bool  # or it may pass that file's names on
    is_imported: bool


def _takings(repository: Repository, path: str, names: list[str]) -> dict[tuple[str, str], _Taking]:
    """By name and file, where a file says from which module it has one of these names."""
    found: dict[tuple[str, str], _Taking] = {}
    for term, content, is_imported in repository.index.holders_from(f"{reading.TAKEN}{name} " for name in names):
        name, _, module = term[1:].partition(" ")
        for user in repository.paths_of(content):
            is_exact = imports.means(user, module, path, repository.files) or (
                path.endswith((".java", ".rs")) and imports.means(user, os.path.dirname(module), path, repository.files)
            )
            may_be_it = is_exact or imports.may_offer(user, module, path, repository.own_names)
            taking = _Taking(is_exact, may_be_it, bool(is_imported))
            found[name, user] = max(taking, found.get((name, user), taking))
    return found
