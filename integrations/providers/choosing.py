"""Writing the choice of LLMs into `config.toml`. Its other lines and its comments stay."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit

from dhee.integrations.providers import chain
from dhee.store import settings
from dhee.store.host_files import replace
from dhee.store.settings import Home
from dhee.store.text import decode


def save(home: Home, values: Mapping[str, Any]) -> None:
    """An empty value takes its key out. Nothing is written unless the result can be read."""
    home.settings()
    text = ""
    with suppress(FileNotFoundError), open(home.config, "rb") as file:
        text = decode(file.read())
    document = tomlkit.parse(text)
    for key, value in values.items():
        kept = {name: inner for name, inner in value.items() if inner} if isinstance(value, dict) else value
        if kept in ([], {}) or (key not in document and kept == settings.Settings._field_defaults[key]):
            document.pop(key, None)
        elif document.get(key) != kept:
            document[key] = kept
    data = tomlkit.dumps(document).encode()
    chain.check(settings.parse(home.config, data))
    replace(home.config, data)
