"""Where Dhee keeps things, and what `config.toml` may say."""

import os
from typing import Any, NamedTuple

from dhee.store.errors import Invalid


class Settings(NamedTuple):
    gate: str = "open"
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    embedder_url: str = ""
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    swap_tokens: int = 2000
    daemon_idle_seconds: int = 900

    @property
    def vector_space(self) -> str:
        """The name that vectors are kept under. Two servers may mean different things by one model's name."""
        return f"{self.embedder} at {self.embedder_url.rstrip('/')}" if self.embedder_url else self.embedder


CHOICES = {"gate": ("open", "review")}
INSTALLED = "installed.json"  # in the data folder: what `dhee install` has done
_MOUNT_RECORD = "mountpoint"


class Home(NamedTuple):
    """One user's Dhee: a data folder and the settings file that goes with it."""

    data: str
    config: str

    def file(self, name: str) -> str:
        return os.path.join(self.data, name)

    def mount_point(self) -> str | None:
        """Where the tree is, or last was, mounted."""
        try:
            with open(self.file(_MOUNT_RECORD), "rb") as record:
                return os.fsdecode(record.read()) or None
        except OSError:
            return None

    def set_mount_point(self, folder: str) -> None:
        if folder != self.mount_point():  # Mounting where it was before works on a full disk.
            with open(self.file(_MOUNT_RECORD), "wb") as record:
                record.write(os.fsencode(folder))

    def settings(self) -> Settings:
        """Read afresh on each call, so that an edit reaches a daemon or server that is already running."""
        try:
            with open(self.config, "rb") as file:
                raw = file.read()
        except FileNotFoundError:
            return Settings()
        except OSError as error:
            raise Invalid(f"{self.config}: {error.strerror}") from error
        return _parse(self.config, raw)


def find_home(data_dir: str | os.PathLike[str] | None = None) -> Home:
    chosen = data_dir or os.environ.get("DHEE_DATA_DIR")
    if chosen:
        data = os.path.abspath(os.path.expanduser(chosen))
        return Home(data, os.path.join(data, "config.toml"))
    return Home(
        os.path.join(xdg("DATA", ".local/share"), "dhee"), os.path.join(xdg("CONFIG", ".config"), "dhee", "config.toml")
    )


def xdg(kind: str, default: str) -> str:
    value = os.environ.get(f"XDG_{kind}_HOME", "")
    return value if os.path.isabs(value) else os.path.join(os.path.expanduser("~"), default)


def switched_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no", "off")


def _parse(path: str, raw: bytes) -> Settings:
    import tomllib

    from dhee.store.text import decode, suggestion

    try:
        values: dict[str, Any] = tomllib.loads(decode(raw) or raw.decode(errors="replace"))
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{path}: {error}; mend or remove that line") from error
    for key, value in values.items():
        # A misspelt `gate` must not leave the gate open without a word.
        if key not in Settings._fields:
            raise Invalid(f"{path}: unknown setting '{key}'{suggestion(key, Settings._fields)}")
        default = Settings._field_defaults[key]
        if key in CHOICES and value not in CHOICES[key]:
            raise Invalid(f"{path}: {key} is {value!r}; use one of: {', '.join(CHOICES[key])}")
        if type(value) is not type(default):
            raise Invalid(f"{path}: {key} is {value!r}; give a value like {default!r}")
    settings = Settings(**values)
    if not settings.embedder.strip():
        raise Invalid(f"{path}: embedder is empty; name a model, or remove that line")
    if settings.embedder_url and not settings.embedder_url.startswith(("http://", "https://")):
        raise Invalid(f"{path}: embedder_url must begin with http:// or https://")
    return settings
