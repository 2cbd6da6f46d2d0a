"""Settling a conflict. The versions that lose stay in the log."""

from dhee.store.entries.log import Entry
from dhee.store.entries.versions import Body
from dhee.store.errors import UsageError

CHOICES = "a version's number, hash or author, newest, or both"


def chosen(entry: Entry, keep: str) -> Body:
    variants = entry.variants
    live = [version for version in variants if not version.body.deleted]
    if keep == "newest":
        return max(variants, key=lambda version: version.at).body
    if keep == "both":
        return live[0].body._replace(content="\n\n".join(dict.fromkeys(v.body.content for v in reversed(live))))
    matching = [
        version
        for number, version in enumerate(variants, 1)
        if keep.casefold() in (str(number), version.author.casefold())
        or (len(keep) >= 6 and version.content_hash.startswith(keep))
    ]
    if len(matching) != 1:
        how_many = "several versions" if matching else "no version"
        raise UsageError(f"'{keep}' names {how_many} of “{variants[0].body.title}”; --keep takes {CHOICES}")
    return matching[0].body
