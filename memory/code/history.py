"""A checkout's commits: what each says, and which files it changed."""

import os
from collections.abc import Iterator

from dhee.memory.code import roles
from dhee.memory.code.checkouts import Repository
from dhee.store.code_index import Commit
from dhee.store.search import terms
from dhee.store.text import valid

DEPTH = 2000  # commits; a deeper history does not rank better
_HALF_LIFE = 500  # commits
_SWEEPING = 30  # files; a commit that changes more says nothing of which belong together
_AT_ONCE = 500
_MOST_CHANGES = 1000


def follow(repository: Repository, head: str, deadline: float) -> bool:
    """Read the commits that lead to `head`. Returns False if there was no time for them all."""
    index = repository.index
    hashes = (
        (repository.git("rev-list", "--no-merges", f"--max-count={DEPTH}", head, "--") or "").split() if head else []
    )
    known = index.changes_of(hashes)
    missing = [name for name in hashes if name not in known]
    for start in range(0, len(missing), _AT_ONCE):
        if repository.is_past(deadline):
            return False
        commits = list(_read(repository, missing[start : start + _AT_ONCE]))
        with index.transaction():
            for commit, changes in commits:
                moves = " ".join(f"rename move {old} {new}" for new, old in list(changes.items())[:100] if old)
                index.add_commit(commit, changes, (terms.indexed(commit.message), terms.indexed(moves)))
    with index.transaction():
        known = index.changes_of(hashes) if missing else known
        index.set_history(repository.number, head, list(_rows([known[name] for name in hashes if name in known])))
    return True


def _read(repository: Repository, hashes: list[str]) -> Iterator[tuple[Commit, dict[str, str]]]:
    from dhee.memory.text import capture

    log = ("log", "--no-walk=unsorted", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "-z")
    form = "--format=%x00%x01%H%x00%at%x00%aN%x00%B"
    # Git's own search for renames needs the files' contents, and a partial clone may lack even their names.
    listed = repository.git(*log, form, "--raw", "--no-abbrev", "--no-renames", "--no-relative", *hashes, "--")
    for record in valid(listed or repository.git(*log, form, *hashes, "--") or "").split("\0\x01")[1:]:
        name, at, author, message, *raw = [*record.split("\0"), "", "", ""]
        commit = Commit(0, name, float(at or 0), author, capture.clean(message.strip()[:4000]))
        yield commit, _changes([field for field in raw if field][: 2 * _MOST_CHANGES])


def _changes(raw: list[str]) -> dict[str, str]:
    """Each path, with the one that it was moved from: a removed file that had the same content or the same name."""
    entries = [(*status.split()[-3:], path) for status, path in zip(raw[::2], raw[1::2], strict=False)]
    removed = [(blob, path) for blob, _, status, path in entries if status == "D"]
    gone = {key: path for blob, path in removed for key in (os.path.basename(path), blob)}
    changes = {
        path: (gone.get(blob) or gone.get(os.path.basename(path), "")) if status == "A" else ""
        for _, blob, status, path in entries
    }
    moved = set(changes.values())
    return {path: old for path, old in changes.items() if path not in moved}


def _rows(commits: list[tuple[int, dict[str, str]]]) -> Iterator[tuple[str, int, float, int]]:
    """The commits come newest first, so that a file's past goes by its present name."""
    now: dict[str, str] = {}
    for age, (number, changes) in enumerate(commits):
        size = max(1, sum(map(roles.is_program, changes)))
        weight = 0.0 if len(changes) > _SWEEPING else round(0.5 ** (age / _HALF_LIFE), 4)
        yield from ((now.get(path, path), number, weight, size) for path in changes or [""])
        now |= {old: now.get(path, path) for path, old in changes.items() if old}
