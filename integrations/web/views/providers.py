"""Which LLMs sleep may ask. A key goes in, and never comes out."""

from dhee.integrations.llm import keys
from dhee.integrations.llm import survey as choosing
from dhee.integrations.llm.survey import survey
from dhee.memory.core import Memory


def providers(memory: Memory) -> object:
    settings = memory.settings
    chosen = {"llm": settings.llm, "stages": dict(settings.llm_stages), "urls": dict(settings.llm_urls)}
    return survey(memory.home).data() | {"chosen": chosen | {"calls": settings.llm_calls}, "config": memory.home.config}


def choose(memory: Memory, llm: list[str], stages: dict[str, list[str]], urls: dict[str, str], calls: int) -> object:
    choosing.save(memory.home, {"llm": llm, "llm_calls": calls, "llm_stages": stages, "llm_urls": urls})
    return {}


def key(memory: Memory, provider: str, value: str | None) -> object:
    keys.require_provider(memory.home, provider)
    return (
        {"stored": keys.save(memory.home, provider, value)}
        if value is not None
        else {"removed": keys.remove(memory.home, provider)}
    )


def test(memory: Memory) -> object:
    return survey(memory.home, test=True).data()
