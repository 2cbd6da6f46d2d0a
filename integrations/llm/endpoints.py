"""Embedders behind an OpenAI-compatible endpoint. Nothing is sent anywhere unless the settings name one."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dhee.integrations.llm.table import EMBEDDER_KEY, OWN_EMBEDDER, PROVIDERS, Provider, is_local
from dhee.store.errors import Invalid, ModelUnavailable
from dhee.store.settings import Home, Settings, find_home
from dhee.store.text import shorten

if TYPE_CHECKING:
    import urllib3

    from dhee.store.models.encoder import Floats


_TEXTS_A_REQUEST = 32


def hosted_embedder(settings: Settings, home: Home | None = None) -> "Endpoint | None":
    """The endpoint that `embedder = "PROVIDER:MODEL"` or `embedder_url` names, if any. `home` has the stored keys."""
    name, _, model = settings.embedder.partition(":")
    if (provider := PROVIDERS.get(name)) and provider.embeds and model:
        provider = provider._replace(url=settings.embedder_url or provider.url)
    elif settings.embedder_url:
        # A provider's key goes only where the setting names that provider.
        provider, model = Provider(OWN_EMBEDDER, settings.embedder_url), settings.embedder
    else:
        return None
    return Endpoint(home or find_home(), provider, model)


class _Rejected(ModelUnavailable):
    """The endpoint works, but refuses this input."""


class Endpoint:
    def __init__(self, home: Home, provider: Provider, model: str) -> None:
        self.url = provider.url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._home = home
        self._provider = provider
        self._model = model

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> "list[Floats]":
        batches = (texts[start : start + _TEXTS_A_REQUEST] for start in range(0, len(texts), _TEXTS_A_REQUEST))
        return [vector for batch in batches for vector in self._insist(batch, queries)]

    def _insist(self, texts: Sequence[str], queries: bool) -> "list[Floats]":
        """If a batch is refused, send its texts one by one, and shorten any that is still refused."""
        try:
            return self._request(texts, queries)
        except _Rejected:
            if len(texts) > 1:
                return [vector for text in texts for vector in self._insist([text], queries)]
            if len(texts[0]) > 16:
                return self._insist([texts[0][: len(texts[0]) // 4]], queries)
            raise

    def _key(self) -> str:
        """The key is looked up for each request, so that a new key reaches a daemon that is already running."""
        from dhee.integrations.llm import keys

        try:
            own = os.environ.get(EMBEDDER_KEY)
            return keys.checked(own, EMBEDDER_KEY) if own else keys.find(self._home, self._provider)
        except Invalid as error:
            raise ModelUnavailable(str(error)) from error

    def _request(self, texts: Sequence[str], queries: bool) -> "list[Floats]":
        import numpy as np
        import urllib3

        from dhee.memory.text.secrets import mask

        key = self._key()
        body = {"model": self._model, "input": [mask(text) for text in texts], "encoding_format": "float"}
        if self._provider.name == "nvidia":
            body |= {"input_type": "query" if queries else "passage", "truncate": "END"}
        # A query is not retried: someone is waiting for it, and keywords can answer it.
        again = urllib3.Retry(
            0 if queries else 3,
            allowed_methods=None,
            status_forcelist=(429, 500, 502, 503, 504),
            backoff_factor=0.5,
            raise_on_status=False,
            respect_retry_after_header=False,
        )
        try:
            with _pool(self.url) as pool:
                headers = {"Authorization": f"Bearer {key}"} if key else {}
                reply = pool.request(
                    "POST",
                    self.url,
                    json=body,
                    headers=headers,
                    retries=again,
                    redirect=False,
                    timeout=10 if queries else 60,
                )
            if reply.status != 200:
                said = reply.data.decode(errors="replace").replace(key or "\0", "[key]")
                failure = _Rejected if reply.status in (400, 413, 422) else ModelUnavailable
                raise failure(f"{self.url} answered {reply.status}: {shorten(mask(said), 200)}")
            rows = sorted(reply.json()["data"], key=lambda row: row.get("index", 0))
            matrix = np.array([row["embedding"] for row in rows], np.float32)
        except urllib3.exceptions.HTTPError as error:
            raise ModelUnavailable(f"{self.url} cannot be reached; check the network and the settings") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelUnavailable(f"{self.url} did not answer with embeddings") from error
        if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size or not np.isfinite(matrix).all():
            raise ModelUnavailable(f"{self.url} did not answer with one embedding for each text")
        return list(matrix)


def _pool(url: str) -> "urllib3.PoolManager":
    from urllib.parse import urlsplit
    from urllib.request import getproxies, proxy_bypass

    import urllib3

    parts = urlsplit(url)
    proxy = None if is_local(url) or proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
    return urllib3.ProxyManager(proxy) if proxy else urllib3.PoolManager()
