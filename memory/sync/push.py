"""What this machine adds to the log: its changes, and the merges that they call for. It writes nothing to the store."""

from collections.abc import Sequence
from typing import NamedTuple

from dhee.memory.core import Document, Memory
from dhee.memory.learnings import learnings
from dhee.memory.sync import items, merge
from dhee.memory.sync.merge import MergeText
from dhee.memory.text.names import first_free
from dhee.memory.text.secrets import mask
from dhee.store import projects, synced, usage
from dhee.store.documents import revisions
from dhee.store.entries import versions
from dhee.store.entries.log import Entry, Log, keys
from dhee.store.entries.versions import Body, Version
from dhee.store.evidence import trials
from dhee.store.synced import Binding

PROJECT, TRIAL = "project", "trial"
FORGOTTEN = Body(items.NOTE, "", "", {"forgotten": True}, deleted=True)


class Sent(NamedTuple):
    new: list[Version]
    bindings: dict[str, Binding]  # as they are once `new` has been pushed
    changed: set[str]  # the entries that had changed here
    notices: list[str]


def bound(name: str, document: Document, heads: Sequence[Version], digest: str) -> Binding:
    return Binding(name, document.id, None, keys(heads), heads[0].at.timestamp(), digest)


def is_forgotten(entry: Entry) -> bool:
    return any(version.body.extra.get("forgotten") for version in entry.versions.values())


def remotes_of(memory: Memory, project: int) -> set[str]:
    return {alias for alias in projects.aliases(memory.db, project) if alias.startswith("remote:")}


def names_of(memory: Memory, bindings: dict[str, Binding]) -> tuple[dict[int, str], dict[str, str]]:
    """What `items.body_of` needs."""
    documents = memory.documents.by_ids([b.document for b in bindings.values() if b.document])
    return (
        {binding.project: name for name, binding in bindings.items() if binding.project},
        {documents[b.document].uid: name for name, b in bindings.items() if b.document in documents and b.document},
    )


class Sender:
    def __init__(self, memory: Memory, log: Log, machine: str, merge_text: MergeText) -> None:
        self._memory, self._log, self._machine, self._merge_text = memory, log, machine, merge_text
        self._sent = Sent([], synced.every(memory.db), set(), [])

    def run(self) -> Sent:
        """Afterwards the log has no conflict, and no two entries in one place."""
        with self._memory.db.reading():
            documents = items.every(self._memory)
            self._bind_projects({document.project for document in documents if document.project})
            self._bind(documents)
            self._send_changes()
        for entry in self._log.conflicts():
            self._merge(entry)
        self._part_namesakes()
        return self._sent

    def _add(self, name: str, parents: Sequence[Version], body: Body, at: float | None = None) -> list[Version]:
        new = versions.following(name, parents, body, self._machine, self._memory.clock() if at is None else at)
        self._log.add(new)
        self._sent.new.extend(new)
        return new

    def _free(self, kinds: Sequence[str]) -> dict[str, Body]:
        """The live entries that nothing here stands for yet."""
        shown = (
            (name, entry.heads[0].body) for name, entry in self._log.entries.items() if name not in self._sent.bindings
        )
        return {name: body for name, body in shown if body.kind in kinds and not body.deleted}

    def _bind_projects(self, needed: set[int]) -> None:
        """A project is known by a remote; failing that, by its name, unless the two have different remotes."""
        bindings, free = self._sent.bindings, self._free([PROJECT])
        theirs = {name: set(map(str, body.extra.get("remotes") or ())) for name, body in free.items()}
        every = [(project, remotes_of(self._memory, project.id)) for project in projects.every(self._memory.db)]
        for by_name in (False, True):
            for project, ours in every:
                fits = (
                    name
                    for name, body in free.items()
                    if name not in bindings
                    and (
                        ours & theirs[name] or (by_name and body.title == project.name and not (ours and theirs[name]))
                    )
                )
                if all(binding.project != project.id for binding in bindings.values()) and (name := next(fits, "")):
                    bindings[name] = Binding(name, None, project.id)
        named = {binding.project: name for name, binding in bindings.items() if binding.project}
        for project, ours in every:
            if project.id in needed or project.id in named:
                name = named.get(project.id, project.uid)
                bindings[name] = Binding(name, None, project.id)
                heads = self._log.entries[name].heads if name in self._log.entries else []
                known = {str(remote) for head in heads for remote in head.body.extra.get("remotes") or ()}
                if not heads or ours - known:
                    title = heads[0].body.title if heads else project.name
                    self._add(name, heads, Body(PROJECT, title, "", {"remotes": sorted(ours | known)}))

    def _bind(self, documents: list[Document]) -> None:
        """What two machines made on their own, in one place or from one origin, is one entry."""
        bindings, free = self._sent.bindings, self._free(items.KINDS)
        of_project, _ = names_of(self._memory, bindings)
        twins = {
            (body.kind, str(body.extra.get("project")), mark): name
            for name, body in free.items()
            for mark in (body.title, str(body.extra.get("origin")))
        }
        known = {binding.document for binding in bindings.values()}
        for document in (document for document in documents if document.id not in known):
            body = items.body_of(self._memory, document, of_project, {})
            marks = (
                twins.get((body.kind, str(body.extra.get("project")), mark or ""))
                for mark in (document.origin, body.title)
            )
            own = [document.uid] if document.uid in self._log.entries else []
            name = next((name for name in (*own, *marks) if name and name not in bindings), None)
            name = name or (versions.new_id(self._memory.clock()) if document.uid in bindings else document.uid)
            bindings[name] = Binding(name, document.id, None)

    def _send_changes(self) -> None:
        memory, bindings = self._memory, self._sent.bindings
        names, pinned = names_of(memory, bindings), set(usage.pinned(memory.db))
        documents = memory.documents.by_ids([binding.document for binding in bindings.values() if binding.document])
        for name, binding in list(bindings.items()):
            entry, document = self._log.entries.get(name), documents.get(binding.document or 0)
            if binding.project or (entry and is_forgotten(entry)):
                continue
            stamp = items.stamp_of(document, is_pinned=document.id in pinned) if document else ""
            if document is None:
                self._add(name, entry.heads if entry else [], FORGOTTEN)
                self._sent.changed.add(name)
            elif stamp and stamp == binding.stamp and entry and entry.versions.keys() & set(binding.heads.split()):
                continue
            elif obstacle := items.obstacle(body := items.body_of(memory, document, *names)):
                self._sent.notices.append(f"{mask(document.path)} stays here, since {obstacle}")
            else:
                bindings[name] = self._send_document(binding, document, body)._replace(stamp=stamp)
                if document.live and learnings.is_learning(document):
                    self._send_trials(name, document)

    def _send_document(self, binding: Binding, document: Document, body: Body) -> Binding:
        entry = self._log.entries.get(binding.entry)
        parents = [entry.versions[key] for key in binding.heads.split() if key in entry.versions] if entry else []
        if body.digest != binding.digest:
            at = revisions.of_document(self._memory.db, document.id)[-1].step.at
        elif parents or (entry and entry.heads[0].at.timestamp() >= binding.at):
            return binding
        else:  # This is another remote than last time, and it has nothing, or something older.
            parents, at = entry.heads if entry else [], binding.at
        heads = self._send(binding.entry, parents, items.with_unknown(body, parents[0].body) if parents else body, at)
        return bound(binding.entry, document, heads, body.digest)

    def _send(self, name: str, parents: list[Version], body: Body, at: float) -> list[Version]:
        """An earlier sync may have pushed this very change, and died before it could note that."""
        entry = self._log.entries.get(name)
        for version in entry.versions.values() if entry else ():
            if (
                entry
                and version.body.digest == body.digest
                and (not parents or keys(entry.parents(version)) == keys(parents))
            ):
                return [version]
        self._sent.changed.add(name)
        return self._add(name, parents, body, at)

    def _send_trials(self, name: str, document: Document) -> None:
        for trial in trials.of_documents(self._memory.db, [document.id]):
            known = self._log.entries.get(key := f"{name}:{trial.witness}")
            # Only the machine that has the episode can change its verdict.
            if known is None or (trial.episode and known.heads[0].body.extra.get("good") != trial.good):
                extra = {"of": name, "source": trial.source, "good": trial.good, "at": trial.at, "agent": trial.agent}
                self._add(key, known.heads if known else [], Body(TRIAL, trial.witness, trial.note, extra))

    def _merge(self, entry: Entry) -> None:
        [newest, *others] = sorted(entry.variants, key=lambda version: version.at, reverse=True)
        body = newest.body
        if is_forgotten(entry) or not all(v.body.deleted or items.is_sound(v.body) for v in entry.variants):
            others = []
        for other in others:
            base = entry.common_ancestor(newest, other)
            body, left_over = merge.merge(base and base.body, body, other.body, self._merge_text)
            if left_over:
                self._add(versions.new_id(self._memory.clock()), [], left_over)
                self._sent.notices.append(
                    f"{body.title} was changed on two machines; the other text is kept as {left_over.title}"
                )
        self._add(entry.id, entry.heads, body, newest.at.timestamp())

    def _part_namesakes(self) -> None:
        """The one that was there first keeps its name, and a folder wins over a file."""
        heads = sorted((entry.heads[0] for entry in self._log.entries.values()), key=lambda head: (head.at, head.entry))
        live = [head for head in heads if not head.body.deleted and items.is_sound(head.body)]
        wanted = {items.place(head.body) for head in live}
        taken = {(kind, project, title[:n]) for kind, project, title in wanted for n, c in enumerate(title) if c == "/"}
        for head in sorted(live, key=lambda head: head.body.kind == items.HANDOFF and -head.at.timestamp()):
            body = head.body
            if items.place(body) in taken and body.kind == items.HANDOFF:
                self._add(head.entry, self._log.entries[head.entry].heads, items.DELETED)
            elif items.place(body) in taken:

                def is_taken(name: str, body: Body = body) -> bool:
                    return name == "" or items.place(merge.renamed(body, name[1:])) in wanted | taken

                body = merge.renamed(body, first_free("", is_taken)[1:])
                self._add(head.entry, self._log.entries[head.entry].heads, body)
            taken.add(items.place(body))
