"""The models as a door sees them: the daemon's warm ones or, failing that, a copy in this process."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from dhee.integrations.daemon import client
from dhee.store.database import Database
from dhee.store.errors import DheeError
from dhee.store.settings import Home, switched_on

if TYPE_CHECKING:
    from dhee.store.search.models import Models, Neighbours
    from dhee.store.search.passages import Scope

T = TypeVar("T")


class SharedModels:
    def __init__(self, home: Home, db: Database, *, start: bool) -> None:
        self._home = home
        self._db = db
        self._start = start

    def nearest(self, query: str, scope: "Scope", limit: int, also: Sequence[int]) -> "Neighbours":
        from dhee.store.search.models import Neighbours
        from dhee.store.search.passages import Match

        def remote() -> Neighbours:
            reply = client.ask(self._home, "nearest", query=query, scope=scope, limit=limit, also=also)
            return Neighbours(list(map(Match._make, reply["matches"])), reply["backlog"])

        return self._either(remote, lambda: self._local.nearest(query, scope, limit, also))

    def catch_up(self) -> int:
        return self._either(
            lambda: int(client.ask(self._home, "catch_up", timeout=3600)["left"]), lambda: self._local.catch_up()
        )

    @cached_property
    def _local(self) -> "Models":
        from dhee.store.search.local import LocalModels

        return LocalModels(self._db)

    def _either(self, remote: Callable[[], T], local: Callable[[], T]) -> T:
        from dhee.store.search import models

        models.fetch()  # Here and not in the daemon, so that the user sees the progress bar.
        if not switched_on("DHEE_NO_DAEMON"):
            with suppress(DheeError):  # Whatever keeps the daemon from it, this process may do better.
                try:
                    return remote()
                except client.Unreachable as error:
                    if self._start and not isinstance(error.__cause__, TimeoutError):
                        client.start(self._home)
                        return remote()
        return local()
