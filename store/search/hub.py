"""Model files: from a folder, from the Hugging Face cache, or fetched into it once."""

import os
import time
from contextlib import suppress

from dhee.store.errors import ModelUnavailable
from dhee.store.settings import switched_on, xdg

_RETRY_AFTER = 3600.0  # Without a network, only one search an hour waits for a download to fail.


def cache_folder() -> str:
    return os.path.join(xdg("CACHE", ".cache"), "dhee")


def local(model: str, file: str) -> str | None:
    """Where the file is, if it is on this machine. Importing huggingface_hub to ask would cost 200 ms."""
    folder = os.path.expanduser(model)
    if not os.path.isabs(folder):
        home = os.environ.get("HF_HOME") or os.path.join(xdg("CACHE", ".cache"), "huggingface")
        cache = os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub"))
        repository = os.path.join(cache, "models--" + model.replace("/", "--"))
        try:
            with open(os.path.join(repository, "refs", "main"), encoding="ascii") as ref:
                folder = os.path.join(repository, "snapshots", ref.read().strip())
        except OSError:
            return None
    path = os.path.join(folder, file)
    return path if os.path.isfile(path) else None


def fetch(model: str, file: str, *, download: bool = True, retry: bool = False) -> str:
    """The file's path, after downloading it with a progress bar if need be."""
    if path := local(model, file):
        return path
    if os.path.isabs(os.path.expanduser(model)):
        raise ModelUnavailable(f"{model} has no {file}")
    if switched_on("DHEE_OFFLINE"):
        raise ModelUnavailable(f"{model} is not downloaded, and DHEE_OFFLINE is set")
    if not download:
        raise ModelUnavailable(f"{model} is not downloaded yet; `dhee index` fetches it")
    failure = f"{model} could not be downloaded; `dhee index` tries again"
    marker = os.path.join(cache_folder(), "unreachable", f"{model}/{file}".replace("/", "--"))
    with suppress(OSError):
        if not retry and time.time() - os.path.getmtime(marker) < _RETRY_AFTER:
            raise ModelUnavailable(failure)
    try:
        return _download(model, file)
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        with suppress(OSError):
            os.makedirs(os.path.dirname(marker), exist_ok=True)
            with open(marker, "w", encoding="utf-8") as note:
                note.write(f"{error}\n")
        raise ModelUnavailable(failure) from error


def discard(files: list[str]) -> None:
    """Drop damaged downloads. In the cache each is a link to its bytes; a user's own file is left alone."""
    for file in files:
        if "/models--" in file:
            for path in {os.path.realpath(file), file}:
                os.unlink(path)


def _download(model: str, file: str) -> str:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import logging

    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    return str(hf_hub_download(model, file))
