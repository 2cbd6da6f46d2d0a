"""A project is a git repository, however many checkouts it has and wherever they move."""

import errno
import re
from typing import NamedTuple

from dhee.memory.core import places
from dhee.memory.core.routes import View
from dhee.store import projects
from dhee.store.database import Database
from dhee.store.documents import changes
from dhee.store.errors import PathError, Refused
from dhee.store.projects import Project


class Checkout(NamedTuple):
    """Where a caller works. With only a name, it stands for the project of that name."""

    name: str
    root: str | None = None
    branch: str | None = None
    folder: str | None = None  # the common git folder, which worktrees share
    stamp: str | None = None  # follows that folder when it is moved, and differs for a new one in its place
    remotes: tuple[str, ...] = ()
    captures: bool = True  # False if the repository has opted out
    shares: bool = True  # False if this clone has been unlinked
    is_chosen: bool = False  # whether `name` is the user's word on which project this is
    parent: "Checkout | None" = None  # if it is a submodule


# By database and name: checkouts that this process has pointed at a project that does not exist yet.
# Looking creates nothing, yet `/repo/memories` must be there to be written into.
_expected: dict[tuple[str, str], Checkout] = {}


def find(db: Database, checkout: Checkout) -> Project | None:
    if checkout.folder is None:
        return projects.named(db, checkout.name)
    if checkout.is_chosen:
        return projects.by_alias(db, f"chosen:{checkout.name}") or projects.named(db, clean_name(checkout.name))
    for alias in (f"stamp:{checkout.stamp}", *(f"remote:{remote}" for remote in checkout.remotes)):
        if project := projects.by_alias(db, alias):
            return project
    if project := projects.by_alias(db, f"folder:{checkout.folder}"):
        has_remotes = any(alias.startswith("remote:") for alias in projects.aliases(db, project.id))
        # With no remote in common, another repository has been cloned where the old one was.
        return None if has_remotes and checkout.remotes else project
    # A project that an import knew only by name belongs to the first checkout so named.
    project = projects.named(db, clean_name(checkout.name))
    return project if project and not projects.aliases(db, project.id) else None


def register(db: Database, checkout: Checkout, now: float, *, name: str | None = None) -> Project:
    """The checkout's project, made if need be, and from now on known by all of the checkout's aliases."""
    project = find(db, checkout) or (None if checkout.folder else projects.named(db, clean_name(checkout.name)))
    if project is None:
        project = projects.create(db, name or _free_name(db, checkout), now)
        changes.log(db, places.project_folder(project.name))
    if checkout.folder:
        # A clone that names its project says nothing of the other clones of its remote.
        mark = f"chosen:{checkout.name}" if checkout.is_chosen else f"stamp:{checkout.stamp}"
        projects.add_aliases(db, project.id, [f"folder:{checkout.folder}", mark], take_over=True)
        if not checkout.is_chosen:
            _follow_remotes(db, project, checkout)
    return project


def _follow_remotes(db: Database, project: Project, checkout: Checkout) -> None:
    """A remote that no clone has any longer stops leading here: it may be a template, from which the next is cloned."""
    mine = f"clone:{checkout.stamp}\n"
    now = {mine + remote for remote in checkout.remotes}
    for alias in projects.aliases_from(db, mine) - now:
        projects.drop_alias(db, alias)
        remote = alias.removeprefix(mine)
        if not any(other.endswith(f"\n{remote}") for other in projects.aliases_from(db, "clone:")):
            projects.drop_alias(db, f"remote:{remote}")
            projects.add_aliases(db, project.id, [f"left:{project.uid}:remote:{remote}"], take_over=True)
    projects.add_aliases(db, project.id, now, take_over=True)
    projects.add_aliases(db, project.id, [f"remote:{r}" for r in checkout.remotes], take_over=False)


def remotes_left(db: Database, project: int) -> set[str]:
    """The aliases that it has given up here, and that `sync` must not bring back."""
    return {alias.split(":", 2)[2] for alias in projects.aliases(db, project) if alias.startswith("left:")}


def name_for(db: Database, checkout: Checkout) -> str:
    """The name that the checkout's project has, or will have."""
    if project := find(db, checkout):
        return project.name
    name = _free_name(db, checkout)
    _expected[db.path, name] = checkout
    return name


def expected(db: Database, name: str) -> Checkout | None:
    checkout = _expected.get((db.path, name))
    return checkout if checkout and not find(db, checkout) else None


def rename(db: Database, project: Project, name: str) -> None:
    target = places.project_folder(name)
    if name != clean_name(name):
        raise Refused(target, f"not a name that a project can have; try '{clean_name(name)}'")
    if projects.named(db, name):
        raise PathError(errno.EEXIST, target, "another project has this name")
    folders = [(place(project.name), place(name)) for place in (places.project_folder, places.artifacts_folder)]
    projects.rename(db, project.id, name, folders)


def clean_name(name: str) -> str:
    name = re.sub(r"[/\x00-\x1f\ud800-\udfff]+", "-", name).strip(". -")[:60] or "project"
    return f"{name}-2" if name == places.GLOBAL else name


def _free_name(db: Database, checkout: Checkout) -> str:
    from dhee.memory.text.names import first_free

    def taken(name: str) -> bool:
        rival = expected(db, name)
        return projects.named(db, name) is not None or (rival is not None and rival.folder != checkout.folder)

    return first_free(clean_name(checkout.name), taken)


def is_known(view: View, name: str) -> bool:
    """Whether a project of this name exists, or will once its checkout writes something."""
    return bool(projects.named(view.memory.db, name) or expected(view.memory.db, name))
