"""Writing to the tree, for the shell and the mount alike. A refused write leaves its text and reason in /errors."""

import errno
from collections.abc import Callable
from contextlib import AbstractContextManager

from dhee.memory import gate
from dhee.memory.core import Memory, files, kind_of, moves, places, projects
from dhee.memory.core.places import SNAPSHOTS, stored_path
from dhee.memory.core.routes import SYMLINK
from dhee.memory.gate.refusals import FileExists, attempt
from dhee.store import paths
from dhee.store import projects as stored_projects
from dhee.store.documents import FOLDER, SCRATCH, revisions
from dhee.store.errors import PathError, Refused
from dhee.vfs.tree import Tree

CONTROL = "/ctl"

# Runs one line written to /ctl, and raises if it fails. The shell is a floor above this one, so it is handed in.
Control = Callable[[Memory, str], None]


class Editor:
    def __init__(self, tree: Tree, control: Control | None) -> None:
        self.tree = tree
        self.memory = tree.memory
        self._control = control

    def prepare(self, path: str, *, private: bool = False) -> str:
        """Refuse at once a write that could never succeed. Returns the kind of document that it would make."""
        if path == CONTROL:
            return CONTROL
        with self.attempt(path):
            return files.kind_at(self.memory, self._writable(path), private=private)

    def is_gated(self, path: str) -> bool:
        with self.attempt(path):  # The settings may be unreadable.
            try:
                gate.check_text(self.memory, stored_path(path))
            except gate.Gated:
                return True
        return False

    def write(
        self,
        path: str,
        data: bytes,
        *,
        append: bool = False,
        base: bytes | None = None,
        mode: int | None = None,
        mtime: int | None = None,
        private: bool = False,
        amends: int | None = None,
    ) -> int | None:
        """Store `data`, and return the revision that this made. One that `amends` an earlier revision takes its place.

        If `data` is an edit of `base`, what others have added to that meanwhile stays.
        """
        if path == CONTROL:
            self._run(data)
            return None
        memory = self.memory
        with self.attempt(path, data, append=append):
            stored = self._writable(path)
            scratch = files.kind_at(memory, stored, private=private) == SCRATCH
            with memory.change("write", durable=bool(data) or not scratch) as writer:
                if base is not None and (now := memory.bytes_at(stored)).startswith(base):
                    data += now.removeprefix(base)
                document = (files.append if append else files.save)(memory, stored, data, mode=mode, private=private)
                if mtime is not None:
                    files.set_metadata(memory, stored, mtime=mtime)
                if amends and document.id in writer.revisions:
                    writer.retract(document, amends)
                return writer.revisions.get(document.id, amends)

    def mkdir(self, path: str, mode: int = FOLDER) -> None:
        if self.tree.stat(path):
            raise PathError(errno.EEXIST, path)
        with self.attempt(path):
            files.make_folder(self.memory, self._writable(path), mode)

    def symlink(self, path: str, target: bytes) -> None:
        if self.tree.stat(path):
            raise PathError(errno.EEXIST, path)
        with self.attempt(path):
            files.save(self.memory, self._writable(path), target, mode=SYMLINK)

    def set_metadata(self, path: str, *, permissions: int | None = None, mtime: int | None = None) -> None:
        """Accepted and ignored for a fixed folder, since `rsync -a` sets them on the one that it copies into."""
        _refuse_the_past(path)
        files.set_metadata(self.memory, stored_path(path), permissions=permissions, mtime=mtime)

    def remove(self, path: str, *, recursive: bool = False, step: int | None = None) -> int | None:
        """Remove `path`, and return the step that this made, so that the next removal of one `rm -r` can join it."""
        folder, name = paths.split(path)
        doomed = self.memory.documents.at(path)
        if doomed and kind_of(doomed).is_teams and gate.guards_team(self.memory):
            with self.attempt(path):
                raise gate.ask(self.memory, path, "remove", "this deletes it from the team's repository")
        with self.attempt(path), self.memory.change("rm", step=step) as writer:
            if folder == places.SNAPSHOT_LINKS and revisions.snapshot(self.memory.db, name):
                revisions.drop_snapshot(self.memory.db, name, paths.join(SNAPSHOTS, name))
            else:
                moves.remove(self.memory, self._writable(path), recursive=recursive)
            return writer.step_id

    def rename(self, source: str, target: str, *, replace: bool = True) -> None:
        memory = self.memory
        with self.attempt(target):
            places.check_path(target)
        moved = memory.documents.at(stored_path(source))
        saved = memory.documents.read(moved) if moved and moved.is_aside else None
        with self.attempt(target, saved):
            if paths.split(source)[0] == paths.split(target)[0] == "/projects":
                self._rename_project(paths.split(source)[1], paths.split(target)[1])
                return
            if paths.split(source)[0] == places.STATES["promoted"] and moved is None:
                source = paths.join(places.SKILLS, paths.split(source)[1])  # The link stands for the skill.
            source, stored = self._writable(source), self._writable(target)
            if not replace and self.tree.stat(target):
                raise FileExists(target)
            if saved is not None and memory.caller.door.saves_in_stages:
                files.bring_back(memory, stored)
                replace = True
            with memory.change(moves.action_for(memory, source, stored)):
                if not replace and memory.documents.at(stored):
                    raise FileExists(target)
                moves.move(memory, source, stored)

    def attempt(self, path: str, data: bytes | None = None, *, append: bool = False) -> AbstractContextManager[None]:
        return attempt(self.memory, path, data, append=append)

    def _writable(self, path: str) -> str:
        _refuse_the_past(path)
        places.check_path(path)
        stored = stored_path(path)
        if self.tree.is_fixed(stored):
            raise Refused(path, "this is a fixed part of the tree")
        return stored

    def _rename_project(self, old: str, new: str) -> None:
        with self.memory.db.transaction():
            project = stored_projects.named(self.memory.db, old)
            if project is None:
                raise Refused(places.project_folder(old), "only a project with something stored can be renamed")
            projects.rename(self.memory.db, project, new)

    def _run(self, data: bytes) -> None:
        lines = list(filter(bytes.strip, data.splitlines()))
        for number, line in enumerate(lines):
            with self.attempt(CONTROL, b"\n".join(lines[number : number + 1000])):  # Those after it are not run.
                if self._control is None:
                    raise Refused(CONTROL, "a line run from /ctl cannot write to /ctl")
                self._control(self.memory, line.decode(errors="replace"))


def _refuse_the_past(path: str) -> None:
    if path.startswith((SNAPSHOTS + "/", "/history/")):
        raise PathError(errno.EROFS, path, "the past is read-only; `cp` a file out of it, or use `undo`")
