"""The models, running in this process."""

import functools
import threading
from collections.abc import Sequence
from contextlib import suppress

from dhee.store.database import Database
from dhee.store.documents import changes
from dhee.store.errors import StoreError
from dhee.store.search import vectors
from dhee.store.search.encoder import Encoder
from dhee.store.search.index import Vector, VectorIndex, quantise
from dhee.store.search.models import EMBEDDER, Neighbours, fetch
from dhee.store.search.passages import Scope

_BATCH = 64


@functools.cache
def _encoder(tokenizer_file: str, model_file: str) -> Encoder:
    return Encoder(tokenizer_file, model_file)


class LocalModels:
    """May be used from several threads."""

    def __init__(self, db: Database, *, download: bool = True) -> None:
        self._db = db
        self._download = download
        self.index = VectorIndex(db, EMBEDDER)
        self._embedding = threading.Lock()
        self._maintaining = threading.Lock()

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        encoder = _encoder(*fetch(download=self._download))
        return [quantise(tokens.mean(axis=0)) for tokens in encoder.run(texts)]

    def warm(self) -> None:
        self.index.nearest(self.embed(["warm"])[0], Scope(None, every_project=True), 1)

    def nearest(self, query: str, scope: Scope, limit: int, also: Sequence[int]) -> Neighbours:
        [vector] = self.embed([query])
        # What was just written is found by meaning too; a long backlog is not for a search to wait on.
        if 0 < vectors.backlog(self._db, EMBEDDER) <= 4 * _BATCH:
            with suppress(StoreError):
                self._embed_pending(4 * _BATCH)
        return Neighbours(self.index.nearest(vector, scope, limit, also), vectors.backlog(self._db, EMBEDDER))

    def catch_up(self) -> int:
        self._embed_pending(_BATCH)
        left = vectors.backlog(self._db, EMBEDDER)
        if not left:
            with self._maintaining:
                self.index.maintain()
        return left

    def _embed_pending(self, limit: int) -> None:
        with self._embedding:
            epoch = changes.position(self._db).epoch
            pending = vectors.pending(self._db, EMBEDDER, limit)
            texts = {item.hash: item.text for item in pending if item.text is not None}
            embedded = self.embed(list(texts.values()))
            if not pending:
                return
            with self._db.transaction(durable=False):
                if changes.position(self._db).epoch == epoch:  # Otherwise these texts may have been forgotten.
                    pairs = zip(texts, (vector.tobytes() for vector in embedded), strict=True)
                    vectors.add(self._db, EMBEDDER, pairs, pending[-1].passage)
