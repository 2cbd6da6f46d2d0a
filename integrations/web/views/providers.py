"""Which LLMs sleep may ask. A key goes in, and never comes out."""

from dhee.integrations.providers import choosing, keys, table
from dhee.integrations.providers.survey import survey
from dhee.memory.core import Memory
from dhee.store.errors import UsageError


def providers(memory: Memory) -> object:
    settings = memory.settings
    chosen = {"llm": settings.llm, "stages": dict(settings.llm_stages), "urls": dict(settings.llm_urls)}
    return survey(memory.home).data() | {"chosen": chosen | {"calls": settings.llm_calls}, "config": memory.home.config}


def choose(memory: Memory, llm: list[str], stages: dict[str, list[str]], urls: dict[str, str], calls: int) -> object:
    choosing.save(memory.home, {"llm": llm, "llm_calls": calls, "llm_stages": stages, "llm_urls": urls})
    return {}


def key(memory: Memory, provider: str, value: str | None) -> object:
    if provider not in table.for_llms(memory.settings):
        raise UsageError("there is no such provider; give its base URL first")
    return (
        {"stored": keys.save(memory.home, provider, value)}
        if value is not None
        else {"removed": keys.remove(memory.home, provider)}
    )


def test(memory: Memory) -> object:
    return survey(memory.home, test=True).data()
