"""The models as a door sees them: the daemon's warm ones or, failing that, a copy in this process."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from dhee.integrations.daemon import client
from dhee.store.database import Database
from dhee.store.errors import DheeError, ModelUnavailable
from dhee.store.settings import Home, Settings, switched_on

if TYPE_CHECKING:
    from dhee.store.search.models import Models, Neighbours
    from dhee.store.search.passages import Scope

T = TypeVar("T")


def local_models(settings: Settings) -> list[str]:
    """Those of the chosen models that run on this machine."""
    from dhee.integrations.llm.endpoints import hosted_embedder

    return [*[settings.embedder] * (hosted_embedder(settings) is None), *filter(None, [settings.reranker])]


def fetch_models(settings: Settings, *, retry: bool = False) -> list[ModelUnavailable]:
    """Get what is not here yet, and say what could not be had."""
    from dhee.store.models import hub

    failures = []
    for model in local_models(settings):
        try:
            hub.fetch(model, retry=retry)
        except ModelUnavailable as error:
            failures.append(error)
    return failures


class SharedModels:
    def __init__(self, home: Home, db: Database, *, start: bool, download: bool = True) -> None:
        self._download = download
        self._home = home
        self._db = db
        self._start = start

    def nearest(self, query: str, scope: "Scope", limit: int, also: Sequence[int]) -> "Neighbours":
        from dhee.store.search.models import Neighbours
        from dhee.store.search.passages import Match

        def remote() -> Neighbours:
            reply = client.ask(self._home, "nearest", query=query, scope=scope, limit=limit, also=also)
            return Neighbours(list(map(Match._make, reply["matches"])), reply["backlog"])

        return self._either("embedder", remote, lambda: self._local.nearest(query, scope, limit, also))

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        def remote() -> list[float]:
            return list(client.ask(self._home, "rerank", query=query, texts=texts)["logits"])

        return self._either("reranker", remote, lambda: self._local.rerank(query, texts))

    def align(self, query: str, words: Mapping[str, float], passages: Sequence[Sequence[str]]) -> list[list[float]]:
        def remote() -> list[list[float]]:
            return list(client.ask(self._home, "align", query=query, words=words, passages=passages)["lines"])

        return self._either("embedder", remote, lambda: self._local.align(query, words, passages))

    def catch_up(self) -> int:
        def remote() -> int:
            return int(client.ask(self._home, "catch_up", timeout=3600)["left"])

        return self._either("embedder", remote, lambda: self._local.catch_up())

    @cached_property
    def _local(self) -> "Models":
        from dhee.integrations.llm.endpoints import hosted_embedder
        from dhee.store.search.engine import Engine

        return Engine(self._home, self._db, partial(hosted_embedder, home=self._home), download=self._download)

    def _either(self, role: str, remote: Callable[[], T], local: Callable[[], T]) -> T:
        if not switched_on("DHEE_NO_DAEMON"):
            started = time.monotonic()
            try:
                return self._from_daemon(role, remote)
            except ModelUnavailable:
                # An endpoint that hangs is not waited for twice.
                if time.monotonic() - started > 3 and not self._local_model(role):
                    raise
            except DheeError:
                pass  # Whatever keeps the daemon from it, this process may do better.
        self._fetch(role)
        return local()

    def _local_model(self, role: str) -> str | None:
        settings = self._home.settings()
        return model if (model := getattr(settings, role)) in local_models(settings) else None

    def _fetch(self, role: str) -> None:
        """Download the model if it is missing. The daemon does not, because the user would see no progress bar."""
        from dhee.store.models import hub

        if model := self._local_model(role):
            hub.fetch(model, download=self._download)

    def _from_daemon(self, role: str, remote: Callable[[], T]) -> T:
        try:
            return remote()
        except client.Unreachable as error:
            if not self._start or isinstance(error.__cause__, TimeoutError):
                raise
        self._fetch(role)
        client.start(self._home)
        return remote()
