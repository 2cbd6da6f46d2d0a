"""What `impact` is asked about: files, symbols, or the uncommitted change."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from dhee.memory.code import reading, roles, work_states
from dhee.memory.code.checkouts import Repository
from dhee.memory.code.outlines import Symbol
from dhee.memory.code.reading import Outline
from dhee.store import paths
from dhee.store.errors import NotFound
from dhee.store.text import suggestion, valid

_MOST = 40  # files of one question


class Change(NamedTuple):
    path: str
    terms: dict[str, int]
    symbols: list[Symbol]  # all that it defines
    changed: list[Symbol]  # those that are known to change or to have gone


def uncommitted(repository: Repository) -> list[Change]:
    names = work_states.uncommitted(repository.git) or []
    return _of_files(repository, [name for name in names if not work_states.is_litter(name)], set(names))


def named(repository: Repository, subjects: Sequence[str]) -> list[Change]:
    names, found = list[str](), list[Change]()
    for subject in subjects:
        if files := _files_named(repository, subject):
            names += files
        elif definitions := defining(repository, subject):
            meant = [path for path in definitions if repository.files[path].role == "source"] or list(definitions)
            if meant[1:]:
                repository.notices.append(f"{len(meant)} files define {subject}; to mean one, write {meant[0]}:NAME")
            found += [of_file(repository, path)._replace(changed=definitions[path]) for path in meant[:_MOST]]
        elif (path := _from_the_top(repository, subject)[0]) and repository.git("ls-tree", "HEAD", "--", path):
            names.append(path)  # It has been removed.
        else:
            near = [path for path in repository.code if os.path.basename(path) == os.path.basename(subject)]
            hint = f"; did you mean {near[0]}?" if near else suggestion(subject, repository.code)
            reason = f"no such file or symbol in this checkout{hint or '; `locate` takes words'}"
            raise NotFound(subject, "; ".join([reason, *repository.notices]))
    dirty = work_states.uncommitted(repository.git, names[:_MOST]) if names else None
    return [*found, *_of_files(repository, list(dict.fromkeys(names)), set(dirty or ()))]


def _from_the_top(repository: Repository, subject: str) -> list[str]:
    """The paths that it may mean: from where the caller stands, from the top of the checkout, or in /code."""
    root, folder = repository.root, repository.memory.caller.folder
    whole = [os.path.join(start, os.path.expanduser(subject)) for start in (root, folder)]
    whole.append(os.path.join(root, subject.removeprefix("/code/")))
    placed = (os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)) for path in whole)
    found = [os.path.relpath(path, root) for path in map(os.path.normpath, placed) if paths.within(path, root)]
    return found if subject and "\0" not in subject and found else [""]


def _files_named(repository: Repository, subject: str) -> list[str]:
    meant = _from_the_top(repository, subject) if "\0" not in subject else []
    for path in filter(None, reversed(meant)):
        if valid(path) in repository.every_file or os.path.isfile(f"{repository.root}/{path}"):
            return [path]
        if below := [other for other in repository.code if other.startswith(f"{path}/") or path == "."]:
            return below
    return []


def defining(repository: Repository, name: str) -> dict[str, list[Symbol]]:
    """The files that define a name such as `total`, `Cart.total` or `cart.py:total`. Sources come first."""
    file, _, name = valid(name).removesuffix("()").replace("::", ".").rpartition(":")
    holders = repository.holders([reading.DEFINITION + name.rpartition(".")[2]])
    found = {}
    for path in sorted(
        (p for own in holders.values() for p in own), key=lambda p: (repository.files[p].role != "source", p)
    ):
        module = os.path.splitext(path)[0].replace("/", ".")
        symbols = Outline.of(repository.index.outline(repository.files[path].content)).symbols
        qualified = {
            re.sub(r"<[^.]*>", "", f".{module}.{s.name}".replace("::", ".")): s for s in symbols if s.can_be_used
        }
        if path.endswith(file) and (own := [s for whole, s in qualified.items() if whole.endswith(f".{name}")]):
            found[path] = own
    return found


def _of_files(repository: Repository, names: list[str], dirty: set[str]) -> list[Change]:
    if names[_MOST:]:
        repository.notices.append(f"only {_MOST} of these {len(names):,} files were looked at; name fewer")
    first = sorted(names, key=lambda name: roles.role_of(name) != "source")[:_MOST]
    return [_with_diff(repository, name) if name in dirty else of_file(repository, valid(name)) for name in first]


def of_file(repository: Repository, path: str) -> Change:
    content = file.content if (file := repository.files.get(path)) else None
    return Change(path, repository.index.terms_of(content), Outline.of(repository.index.outline(content)).symbols, [])


def _with_diff(repository: Repository, name: str) -> Change:
    change = of_file(repository, valid(name))
    if not roles.language_of(name) or (change.path in repository.every_file and not change.terms):
        return change
    plain = ("--unified=0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
    diff = repository.git("diff-index", "--patch", *plain, "HEAD", "--", name)
    if not diff:  # It is new.
        return change._replace(changed=[symbol for symbol in change.symbols if not symbol.depth])
    hunks = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff)
    lines = {line for start, count in hunks for line in range(int(start), int(start) + (int(count or 1) or 1))}
    changed = _holding(change.symbols, lines)
    removed = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^-(?!-- ).*", diff))))
    # A definition that has gone is known only to the old text. That is read if a removed word is defined no more.
    lost = removed - {term[1:] for term in change.terms if term[0] == reading.DEFINITION}
    may_define = re.search(r"(?m)^-\s*(?!return\b|if\b)(?:[\w<>*&#\[\]]+ +[*&(]*\w+|\w+\s*[(:=])", diff)
    if lost and may_define and (old := repository.git("cat-file", "blob", f"HEAD:{name}")):
        before = reading.read(change.path, os.fsencode(old))
        now = {symbol.name for symbol in change.symbols}
        changed += [symbol for symbol in Outline.of(before.outline).symbols if symbol.name not in now]
        change = change._replace(terms=change.terms or before.terms)
    return change._replace(changed=changed)


def _holding(symbols: list[Symbol], lines: set[int]) -> list[Symbol]:
    """The innermost usable symbol of each line. A constructor or an operator stands for its type."""
    usable = [
        symbol
        for symbol in symbols
        if symbol.can_be_used and not re.fullmatch(r"__\w+__|constructor", symbol.short_name)
    ]
    owner = {line: symbol for symbol in usable for line in range(symbol.first, symbol.last + 1) if line in lines}
    return list(dict.fromkeys(owner.values()))
