"""Finding the repository and the entry that a command means, and describing an entry."""

from dhee.integrations.cli.callers import stand_in_repo
from dhee.memory.core import Flag, Memory
from dhee.memory.core.projects import Checkout
from dhee.memory.team import files, names
from dhee.memory.team.feature import EntryAttributes
from dhee.shell.call import Call
from dhee.store import paths
from dhee.store.checkouts import Mirrored
from dhee.store.entries.log import Entry, Log
from dhee.store.entries.versions import Version, stamp
from dhee.store.errors import Invalid, NotFound
from dhee.store.text import plural

QUIET = Flag("-q --quiet", "say nothing unless there is a conflict")
_NAMED = 20


def repository(memory: Memory) -> tuple[Checkout, str]:
    if memory.checkout is None or memory.checkout.root is None:
        raise Invalid("this is no git repository; run this in one, or name one")
    return memory.checkout, memory.checkout.root


def open_log(call: Call) -> tuple[Memory, Mirrored, Log]:
    from dhee.memory.team import log_writer

    memory = stand_in_repo(call)
    checkout = log_writer.linked(memory)
    return memory, checkout, warned(call, files.load(checkout.root))


def warned(call: Call, log: Log) -> Log:
    if "quiet" not in call.arguments:
        for fault in log.faults[:_NAMED]:
            call.warn(fault)
        call.warn(f"and {plural(len(log.faults) - _NAMED, 'more bad line')}" * (len(log.faults) > _NAMED))
    return log


def path_of(memory: Memory, checkout: Mirrored, entry: Entry) -> str | None:
    document = memory.documents.by_origin(names.origin(checkout, entry.id), checkout.project)
    return document.path if document and document.live else None


def find(memory: Memory, checkout: Mirrored, log: Log, subject: str) -> Entry:
    """By its id or the start of that, its file's name or path, or its title."""
    if subject in log.entries:
        return log.entries[subject]
    file = paths.split(subject)[1].removesuffix(".md") + ".md"
    document = memory.documents.at(paths.join(names.folder_of(memory, checkout), file))
    if document and (name := EntryAttributes.of(document).entry) in log.entries:
        return log.entries[name]
    found = [
        entry
        for entry in log.entries.values()
        if (len(subject) >= 6 and entry.id.startswith(subject))
        or (entry.heads[0].body.title.casefold() == subject.casefold() and not entry.heads[0].body.deleted)
    ]
    if len(found) != 1:
        raise NotFound(
            subject, f"{'several entries are' if found else 'no entry is'} so named; `dhee team list` gives their ids"
        )
    return found[0]


def variant(version: Version) -> dict[str, object]:
    body = version.body
    return {
        "title": body.title,
        "kind": body.kind,
        "content": body.content,
        "deleted": body.deleted,
        "author": version.author,
        "created_by": version.fields.get("created_by"),
        "created_at": version.fields.get("created_at"),
        "updated_at": stamp(version.at),
        "hash": version.content_hash,
    }


def described(entry: Entry, path: str | None) -> dict[str, object]:
    variants = [variant(version) for version in entry.variants]
    conflict = {"conflict": True, "variants": variants} if variants[1:] else {"conflict": False}
    return {"id": entry.id, "path": path, **variants[0], **conflict}
