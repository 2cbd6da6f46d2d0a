"""dhee link and unlink."""

from dhee.integrations import git
from dhee.integrations.cli.callers import stand_in_repo
from dhee.integrations.cli.team.common import (
    repository,
    warned,
)
from dhee.memory.team import files, folders
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import checkouts
from dhee.store.text import plural


@command("link", "[REPO]", JSON)
def link(call: Call) -> None:
    """Share context through this repository: make .dhee/, and add git hooks that run before your own."""
    from dhee.integrations.repositories import hooks, links

    folder = next(iter(call.operands), None)
    checkout, root = repository(stand_in_repo(call, folder))
    made = links.link(root, call.memory.clock())
    hooked = hooks.install(root, checkout.folder or root)
    folders.own(stand_in_repo(call, root))
    log = warned(call, files.load(root))
    if git.is_ignored(files.ENTRIES, root):
        call.warn(f"git ignores {files.ENTRIES}, so nothing will reach the team; take it out of .gitignore")
    call.warn("core.hooksPath turns hooks off, so no push is checked for conflicts" * (hooked is None))
    count = len(log.live())
    then = f"commit {files.FOLDER}/ to share it" if made else f"it has {plural(count, 'entry', 'entries')}"
    call.report({"repo_root": root, "created": made, "hooks": hooked, "entries": count}, f"Linked {root}; {then}")


@command("unlink", "[REPO]", Flag("--keep-hooks", "leave the git hooks in place"), JSON)
def unlink(call: Call) -> None:
    """Take the hooks out, and stop reading this clone's entries. What the team has shared stays in .dhee/."""
    from dhee.integrations.repositories import hooks, links
    from dhee.memory.team import mirror

    memory = stand_in_repo(call, next(iter(call.operands), None))
    checkout, root = repository(memory)
    if "keep-hooks" not in call.arguments:
        hooks.remove(root, checkout.folder or root)
    stays = links.unlink(root)
    if known := checkouts.at(memory.db, root):
        mirror.drop(memory, known)
    kept = f"; {files.FOLDER}/ stays for the team, and `git rm -r {files.FOLDER}` removes it for all" * stays
    call.report({"repo_root": root, "kept": stays}, f"Unlinked {root}{kept}")
