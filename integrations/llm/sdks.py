"""One request to one model, through its vendor's SDK."""

import importlib
import json
import shlex
import sys
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from dhee.integrations.llm.table import Provider, is_local
from dhee.memory.text.secrets import mask
from dhee.store.errors import LlmUnavailable
from dhee.store.text import shorten, valid

if TYPE_CHECKING:
    import httpx2

REQUIREMENTS = {"anthropic": "anthropic>=2.25,<3", "openai": "openai>=3.76,<4"}  # as in the extras
_REPLY_TOKENS = 8192  # Anthropic's API insists on a limit.
_REPLY_BYTES = 4 << 20
# The headers that may be sent. The SDKs read the last one back from the request, so it must stay.
_KEPT_HEADERS = (
    "accept",
    "content-type",
    "content-length",
    "user-agent",
    "anthropic-version",
    "x-stainless-raw-response",
)
_NO_KEY = "unused"  # Given no key, an SDK goes looking for one. `_http` puts in the real one.


class Failure(LlmUnavailable):
    """The model gave no reply to this prompt, but may answer another."""


class Down(Failure):
    """The model cannot be used now, whatever the prompt."""


class Busy(Down):
    """The model is overloaded, and a retry may succeed."""


class Model(NamedTuple):
    provider: Provider
    name: str
    timeout: int

    def ask(self, key: str, system: str, prompt: str) -> str:
        sdk = _load(self.provider.sdk)
        import httpx2

        url, deadline = mask(self.provider.url), time.monotonic() + self.timeout
        send, read = (
            (_to_anthropic, _from_anthropic) if self.provider.sdk == "anthropic" else (_to_openai, _from_openai)
        )
        # No cause is chained: an SDK's error holds the request, and a server may quote the key.
        try:
            with _http(self.provider, key) as http, send(self, http, mask(valid(system)), mask(valid(prompt))) as reply:
                body = _gather(reply.iter_bytes(), deadline)
        except (sdk.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            raise Down(f"{url} did not answer in {self.timeout} s; if it is slow, raise llm_timeout_seconds") from None
        except sdk.APIStatusError as error:
            raise self._refusal(error.status_code, _quoted(error.body, key), key) from None
        except (sdk.APIConnectionError, httpx2.HTTPError, OSError):
            raise Down(f"{url} cannot be reached; check the network and the settings") from None
        except (sdk.APIError, httpx2.InvalidURL, ValueError, ImportError) as error:  # a bad URL or proxy
            raise Down(f"{url} cannot be asked ({_quoted(error, key)}); check the settings and the proxy") from None
        try:
            text, is_cut = read(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            said = _quoted(body.decode(errors="replace"), key) or "nothing"
            raise Failure(f"{url} did not answer with a model's reply; it said: {said}") from None
        if is_cut or not text.strip():
            raise Failure(f"the reply was {'cut off' if is_cut else 'empty'}; if that recurs, name another model")
        return valid(text)

    def _refusal(self, status: int, said: str, key: str) -> Failure:
        name, answered = self.provider.name, f"{mask(self.provider.url)} answered {status}"
        if status == 401:  # Its text is left out, as some servers show a part of the key.
            return Down(f"{answered}: {'the key was refused' if key else 'it needs a key'}; run `dhee key set {name}`")
        answered += f" ({said})" if said else ""
        if status in (408, 429) or status >= 500:
            return Busy(f"{answered}; try later, or add a fallback to llm")
        if status in (402, 403):
            return Down(f"{answered}; check the account's credit, and what its key may use")
        if status in (400, 413, 422):
            return Failure(f"{answered}; if that recurs, name another model")
        return Down(f"{answered}; check the model's name and the provider's URL")


def _load(sdk: str) -> ModuleType:
    try:
        return importlib.import_module(sdk)
    except ImportError:
        command = shlex.join([sys.executable, "-m", "pip", "install", REQUIREMENTS[sdk]])
        raise Down(f"the {sdk} SDK is not installed; run `{command}`") from None


def _http(provider: Provider, key: str) -> "httpx2.Client":
    """The SDKs add organisations, tokens and any header from the environment, so only known headers pass."""
    import httpx2

    credential = {"x-api-key": key} if provider.sdk == "anthropic" else {"authorization": f"Bearer {key}"}

    def seal(request: httpx2.Request) -> None:
        kept = {name: value for name, value in request.headers.items() if name in _KEPT_HEADERS}
        request.headers = httpx2.Headers({"host": request.url.netloc.decode(), **kept, **(credential if key else {})})

    # A redirect would take the key and the text to a place that the settings do not name.
    return httpx2.Client(event_hooks={"request": [seal]}, follow_redirects=False, trust_env=not is_local(provider.url))


def _to_anthropic(model: Model, http: "httpx2.Client", system: str, prompt: str) -> AbstractContextManager[Any]:
    import anthropic

    client = anthropic.Anthropic(
        api_key=_NO_KEY,
        base_url=model.provider.url.rstrip("/").removesuffix("/v1"),  # The SDK adds it.
        http_client=http,
        timeout=model.timeout,
        max_retries=0,
        open_telemetry=False,
    )
    return client.messages.with_streaming_response.create(
        model=model.name,
        max_tokens=_REPLY_TOKENS,
        system=system or anthropic.omit,
        messages=[{"role": "user", "content": prompt}],
    )


def _from_anthropic(reply: Any) -> tuple[str, bool]:
    text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
    return text, reply.get("stop_reason") == "max_tokens"


def _to_openai(model: Model, http: "httpx2.Client", system: str, prompt: str) -> AbstractContextManager[Any]:
    import openai

    client = openai.OpenAI(
        api_key=_NO_KEY, base_url=model.provider.url, http_client=http, timeout=model.timeout, max_retries=0
    )
    messages: list[Any] = [{"role": "system", "content": system}] if system else []
    # No limit and no temperature: OpenAI's newer models refuse the ones that other servers take.
    return client.chat.completions.with_streaming_response.create(
        model=model.name, messages=[*messages, {"role": "user", "content": prompt}]
    )


def _from_openai(reply: Any) -> tuple[str, bool]:
    choice = reply["choices"][0]
    content = choice["message"].get("content") or ""
    parts = [content] if isinstance(content, str) else [part["text"] for part in content if part["type"] == "text"]
    return "".join(parts), choice.get("finish_reason") == "length"


def _gather(chunks: Iterable[bytes], deadline: float) -> bytes:
    """Read the body until `deadline`. An SDK's time-out is for each read, so a trickle of blanks never trips it."""
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(body) > _REPLY_BYTES:
            break
    return bytes(body)


def _quoted(said: object, key: str) -> str:
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    return shorten(mask(valid(str(said or "")).replace(key or "\0", "[key]")), 200)
