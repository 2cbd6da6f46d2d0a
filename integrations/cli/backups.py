"""dhee backup, restore and export."""

import os
import stat

from dhee.integrations.access import in_mount
from dhee.memory.core import Document, Memory, places, registry
from dhee.shell.command import JSON, Call, command
from dhee.store import times, upkeep
from dhee.store.errors import Invalid
from dhee.store.text import plural


@command("backup", "FILE", JSON)
def backup(call: Call) -> None:
    """Write a consistent copy of the whole store, while others go on writing."""
    target = os.path.abspath(call.operands[0])
    if in_mount(call.memory.home.mount_point(), os.path.realpath(os.path.dirname(target))):
        raise Invalid(f"{target} is inside the store that it would back up; choose a place outside the mount")
    upkeep.back_up(call.memory.db, target)
    call.report({"backup": target, "bytes": os.path.getsize(target)}, f"Backed up to {target}")


@command("restore", "FILE", JSON)
def restore(call: Call) -> None:
    """Replace the store's content with a backup's. What it held is kept beside it as another backup."""
    from dhee.memory.text.names import first_free

    memory, source = call.memory, os.path.abspath(call.operands[0])
    stem = memory.home.file(upkeep.KEPT_BY_RESTORE + times.iso(memory.clock()).replace(":", ""))
    kept = first_free(stem, lambda name: os.path.exists(f"{name}.db")) + ".db"
    upkeep.restore(memory.db, source, kept)
    call.report({"restored": source, "previous": kept}, f"Restored {source}; what was there is kept as {kept}")


@command("export", "DIR", JSON)
def export(call: Call) -> None:
    """Write every stored document into DIR as a plain file, laid out as in the tree. It needs no mount.

    DIR must be new or empty. History, evidence and pins are not files; `dhee backup` keeps those too.
    """
    typed = call.operands[0]
    top = os.path.realpath(os.path.expanduser(typed))
    if in_mount(call.memory.home.mount_point(), top):
        raise Invalid(f"{top} is inside the store that it would export; choose a place outside the mount")
    if not typed or (os.path.lexists(top) and (not os.path.isdir(top) or os.listdir(top))):
        raise Invalid(f"{typed or repr(typed)} is not an empty folder; name a new one")
    os.makedirs(top, mode=0o700, exist_ok=True)
    os.chmod(top, 0o700)
    try:
        files = _write(call.memory, top)
    except OSError as error:
        where = error.filename2 or error.filename or top
        raise Invalid(f"{where}: {error.strerror}; {top} is incomplete, so remove it and export again") from error
    call.report(
        {"export": top, "files": len(files), "bytes": sum(file.size for file in files)},
        f"Exported {plural(len(files), 'file')} to {top}",
    )


def _write(memory: Memory, top: str) -> list[Document]:
    """Write the stored areas, and return the files and links."""
    stored = dict.fromkeys(area.pattern.partition("/{")[0] for area in registry.areas() if area.is_stored)
    for folder in stored:
        os.makedirs(top + folder)
    with memory.db.reading():
        documents = [
            document for folder in stored for document in memory.documents.below(folder) if _is_listed(document)
        ]
        # Every folder is made before any link, and nothing is replaced, so no write can pass through a link.
        for document in documents:
            os.makedirs(top + (document.path if document.is_dir else document.folder), exist_ok=True)
        files = [document for document in documents if not document.is_dir]
        for document in files:
            data = memory.documents.read(document)
            if stat.S_ISLNK(document.mode):
                os.symlink(data, top + document.path)
            else:
                with open(top + document.path, "xb") as opened:
                    opened.write(data)
    for document in sorted(documents, key=lambda d: -len(d.path)):  # A folder's mode may shut out what is in it.
        os.utime(top + document.path, ns=(document.mtime, document.mtime), follow_symlinks=False)
        if not stat.S_ISLNK(document.mode):
            os.chmod(top + document.path, document.mode & 0o777)
    return files


def _is_listed(document: Document) -> bool:
    """Whether the tree lists a document. It hides scratch files, and the entries of every work tree but the first."""
    in_first_checkout = places.checkout_number(document.path) is None
    return not document.is_scratch and in_first_checkout and places.is_inward(document.path[1:])
