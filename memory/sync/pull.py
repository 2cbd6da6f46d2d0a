"""Making the store say what the log says. What has changed here meanwhile is left for the next sync to merge."""

from dhee.memory.core import Attributes, Document, Memory, Writer, kind_of, places, projects
from dhee.memory.core.imports import put
from dhee.memory.core.projects import Checkout
from dhee.memory.learnings import learnings
from dhee.memory.past import forget
from dhee.memory.scenes import scenes
from dhee.memory.skills import bundles
from dhee.memory.sync import items, merge, push
from dhee.memory.sync.push import Sent
from dhee.memory.text.names import first_free
from dhee.memory.text.secrets import mask
from dhee.memory.text.secrets.restore import KEPT, restored
from dhee.store import paths, synced, usage
from dhee.store import projects as stored_projects
from dhee.store.entries.log import Entry, Log, keys
from dhee.store.errors import DheeError
from dhee.store.evidence import trials
from dhee.store.evidence.trials import Trial
from dhee.store.synced import Binding

_BATCH = 200
_STORED_AS = {items.NOTE: places.NOTE, items.HANDOFF: places.HANDOFF, items.SCENE: items.SCENE}


class Receiver:
    def __init__(self, memory: Memory, log: Log, sent: Sent) -> None:
        self._memory, self._log, self._bindings, self._notices = memory, log, sent.bindings, sent.notices
        self._decided: set[int] = set()  # learnings that arrive in a state which someone chose
        self._replaced: dict[tuple[str, str, str], bytes] = {}  # by place; the copy of a conflict may need its secrets
        self.received: list[str] = []

    def run(self) -> None:
        memory = self._memory
        with memory.db.transaction():
            self._make_projects()
            stored = synced.every(memory.db)
            for binding in self._bindings.values():
                if binding != stored.get(binding.entry):
                    synced.put(memory.db, binding)
        due = [entry for entry in self._log.entries.values() if self._is_due(entry)]
        for entry in filter(push.is_forgotten, due):
            self._forget(entry)
        due = [entry for entry in due if not push.is_forgotten(entry)]
        new = [entry for entry in due if not self._document(entry.id)]
        # Those that are here already go in one step, since two may have swapped their names.
        for batch in [
            [e for e in due if self._document(e.id)],
            *(new[n : n + _BATCH] for n in range(0, len(new), _BATCH)),
        ]:
            if batch:
                self._apply(batch)
        self._join(due)
        self._take_trials()

    def _document(self, name: object) -> Document | None:
        binding = self._bindings.get(str(name))
        return self._memory.documents.by_id(binding.document) if binding and binding.document else None

    def _is_due(self, entry: Entry) -> bool:
        body, binding = entry.heads[0].body, self._bindings.get(entry.id)
        if binding:
            return bool(binding.document) and (binding.heads != keys(entry.heads) or push.is_forgotten(entry))
        return not body.deleted and body.kind in items.KINDS

    def _make_projects(self) -> None:
        memory = self._memory
        for name, entry in self._log.entries.items():
            if (body := entry.heads[0].body).kind != push.PROJECT:
                continue
            if name not in self._bindings:
                free = first_free(
                    projects.clean_name(body.title), lambda name: bool(stored_projects.named(memory.db, name))
                )
                self._bindings[name] = Binding(
                    name, None, projects.register(memory.db, Checkout(free), memory.clock(), name=free).id
                )
            remotes = (remote for remote in map(str, body.extra.get("remotes") or ()) if remote.startswith("remote:"))
            own = self._bindings[name].project or 0
            for remote in sorted(set(remotes) - projects.remotes_left(memory.db, own)):
                stored_projects.add_aliases(memory.db, own, [remote], take_over=False)
                if (other := stored_projects.by_alias(memory.db, remote)) and other.id != own:
                    names = f"{memory.project_name(own)} and {other.name}"
                    self._notices.append(f"the projects {names} have the same remote, and stay two")

    def _is_unchanged(self, name: str, names: tuple[dict[int, str], dict[str, str]]) -> bool:
        document = self._document(name)
        return document is None or items.body_of(self._memory, document, *names).digest == self._bindings[name].digest

    def _forget(self, entry: Entry) -> None:
        """What was edited here too is only removed, so that the edit can still be had with `undo`."""
        memory, document = self._memory, self._document(entry.id)
        if document is None:
            return
        root = places.root_of(document.path)
        if not document.live or self._is_unchanged(entry.id, push.names_of(memory, self._bindings)):
            parts = [memory.documents.at(root), *memory.documents.below(root)] if document.live else []
            forget.erase(memory, lambda: list(dict.fromkeys(filter(None, [document, *parts]))), root)
        else:
            with memory.change("sync") as writer:
                self._take_out(writer, document)
                synced.put(memory.db, Binding(entry.id, None, None))
            self._notices.append(
                f"{root} was forgotten on another machine and edited here; it is removed, and `undo` has it"
            )
        self._bindings[entry.id] = Binding(entry.id, None, None)
        self.received.append(root)

    def _apply(self, batch: list[Entry]) -> None:
        memory = self._memory
        with memory.change("sync") as writer:
            names = push.names_of(memory, self._bindings)
            carried: dict[Entry, list[Document]] = {}
            wanted = {e: self._path(e) for e in batch if self._is_unchanged(e.id, names) and self._is_usable(e)}
            for entry, path in wanted.items():
                if (document := self._document(entry.id)) and document.live and document.path != path:
                    carried[entry] = self._take_out(writer, document)
            for entry, path in wanted.items():
                before = self._document(entry.id)
                try:
                    document = self._place(writer, entry, path, before, carried.get(entry, [])) if path else before
                except DheeError as error:
                    self._notices.append(f"entry {entry.id} could not be stored: {error}")
                    document = (
                        self._place(writer, entry, before.path, before, carried.get(entry, [])) if before else None
                    )
                if document:
                    digest = items.body_of(memory, document, *names).digest
                    stamp = items.stamp_of(document, is_pinned=bool(usage.of_document(memory.db, document.id).pinned))
                    self._note(push.bound(entry.id, document, entry.heads, digest)._replace(stamp=stamp))
                    if document.id in writer.edits:
                        self.received.append(places.root_of(document.path))

    def _note(self, binding: Binding) -> None:
        self._bindings[binding.entry] = binding
        synced.put(self._memory.db, binding)

    def _is_usable(self, entry: Entry) -> bool:
        body = entry.heads[0].body
        if body.deleted or (items.is_sound(body) and ("project" not in body.extra or self._project(body.extra))):
            return True
        self._notices.append(f"entry {entry.id} names no place in the tree, and is left in the log")
        return False

    def _project(self, extra: object) -> int | None:
        binding = self._bindings.get(extra.get("project", "")) if isinstance(extra, dict) else None
        return binding.project if binding else None

    def _path(self, entry: Entry) -> str:
        """Where an entry belongs in the tree. Empty, if it is deleted."""
        body = entry.heads[0].body
        if body.deleted:
            return ""
        project = self._memory.project_name(self._project(body.extra))
        if body.kind == items.NOTE:
            return paths.join(places.notes_folder(project), body.title)
        if body.kind == items.HANDOFF:
            return f"{places.handoffs_folder(project)}/{body.title}/{places.LATEST}"
        if body.kind == items.SCENE:
            return f"{scenes.folder_of(project, body.extra['state'])}/{body.title}.md"
        return learnings.main_path(body.extra["state"], body.title, skill=body.kind == items.SKILL)

    def _take_out(self, writer: Writer, document: Document) -> list[Document]:
        """Remove a document. Returns a skill's other files, which keep their history if it is only being moved."""
        documents = self._memory.documents
        parts = documents.below(document.folder) if learnings.is_skill(document) else [document]
        for part in reversed(parts):
            writer.remove(part)
        folder = document.folder
        while (emptied := documents.at(folder)) and not documents.has_children(folder):
            writer.remove(emptied)
            folder = emptied.folder
        return [part._replace(live=False) for part in parts if kind_of(part).is_attachment]

    def _place(
        self, writer: Writer, entry: Entry, path: str, before: Document | None, parts: list[Document]
    ) -> Document | None:
        memory, head = self._memory, entry.heads[0]
        body, kind = head.body, _STORED_AS.get(head.body.kind, places.LEARNING)
        data, mode = bundles.unpacked({**body.extra, "text": body.content})
        places.check_size(path, len(data))
        if not (before and before.live):
            path = self._free(path, skill=body.kind == items.SKILL)
        project, at = self._project(body.extra), min(max(0.0, head.at.timestamp()), memory.clock())
        carried = body.extra.get("attributes", {})
        attributes = Attributes(**{name: carried.get(name) for name in items.CARRIED})
        if before is None:
            origin, marks = body.extra.get("origin"), [data]
            data = restored(data, self._replaced.get(items.place(merge.original_of(body)), b""))
            document, _ = put(
                memory,
                path,
                kind,
                data,
                marks=marks,
                project=project,
                mode=mode,
                attributes=attributes,
                origin=origin,
                at=at,
            )
            if document is None:
                self._notices.append(f"{path} is not taken in, since its text was forgotten here")
                return None
        else:
            memory.make_parents(writer, path)
            folder, name = paths.split(path)
            placed = before.with_attributes(attributes)._replace(folder=folder, name=name, live=True, project=project)
            mode = before.mode if bundles.flags_of(before.mode) == bundles.flags_of(mode) else mode
            placed = placed._replace(mode=mode, origin=body.extra.get("origin", before.origin))
            own = self._replaced[items.place(body)] = memory.documents.read(before)
            document = writer.update(before, placed, data := restored(data, own), at=at)
            if data.count(KEPT.encode()) > own.count(KEPT.encode()):
                self._notices.append(f"{path} was edited around a secret; your own line is kept at its end")
        for part in parts if before else ():
            memory.make_parents(
                writer, moved := document.folder + part.path.removeprefix(before.folder if before else "")
            )
            writer.move(part, moved, project)
        for part in memory.documents.below(document.folder) if body.kind == items.SKILL else ():
            writer.move(part, part.path, None if part.is_dir else project)
        if body.kind == items.SKILL and bundles.of_skill(memory, document, mask) != body.extra.get("files", {}):
            bundles.unpack(memory, writer, document, body.extra.get("files"))
        use = usage.of_document(memory.db, document.id)
        if use.pinned != bool(body.extra.get("pinned")):
            usage.put(memory.db, document.id, use._replace(pinned=not use.pinned))
        if body.extra.get("state") != "candidate" and not (before and before.live):
            self._decided.add(document.id)
        return document

    def _free(self, path: str, *, skill: bool) -> str:
        """`path`, or a numbered one if something that is not synced has that name."""
        memory = self._memory
        if state := places.state_of(path):
            return learnings.main_path(state, learnings.free_name(memory, learnings.name_of(path)), skill=skill)
        folder, name = paths.split(path)
        return memory.free_path(folder, name.removesuffix(".md")) if memory.documents.at(path) else path

    def _join(self, due: list[Entry]) -> None:
        """What one learning says of another document, now that both are here."""
        if not due:
            return
        memory, names = self._memory, push.names_of(self._memory, self._bindings)
        for entry in due:
            others = {name: self._document(entry.heads[0].body.extra.get(name)) for name in items.REFERENCES}
            wanted = {name: other and other.uid for name, other in others.items() if other or name == "into"}
            own = self._document(entry.id)
            if not (own and own.live) or all(own.attributes.get(name) == uid for name, uid in wanted.items()):
                continue
            with memory.change("sync") as writer:
                if (own := self._document(entry.id)) and self._is_unchanged(entry.id, names):
                    own = writer.set_attributes(own, Attributes(**wanted))
                    self._note(self._bindings[entry.id]._replace(digest=items.body_of(memory, own, *names).digest))
                    if kept := others["into"]:
                        writer.link(kept, learnings.MERGED_FROM, own)

    def _take_trials(self) -> None:
        """Those that come along with a decision were known to whoever made it, and do not count against it."""
        with self._memory.db.transaction():
            for body in (entry.heads[0].body for entry in self._log.entries.values()):
                extra = body.extra
                binding = self._bindings.get(str(extra.get("of"))) if body.kind == push.TRIAL else None
                if binding and binding.document and isinstance(extra.get("at"), int | float):
                    trial = Trial(
                        body.title,
                        str(extra.get("source")),
                        bool(extra.get("good")),
                        extra["at"],
                        str(extra.get("agent")),
                        body.content,
                    )
                    revision = trials.INHERITED if binding.document in self._decided else 0
                    trials.put(self._memory.db, binding.document, trial._replace(revision=revision))
