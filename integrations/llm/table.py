"""The providers that are known by name, and those that the settings add."""

from typing import NamedTuple

from dhee.store.settings import Settings


class Provider(NamedTuple):
    name: str
    url: str
    key_variable: str = ""  # a provider that has one needs a key
    sdk: str = "openai"
    embeds: bool = False


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", sdk="anthropic"),
        Provider("openai", "https://api.openai.com/v1", "OPENAI_API_KEY", embeds=True),
        Provider("gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", embeds=True),
        Provider("nvidia", "https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY", embeds=True),
        Provider("groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
        Provider("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        Provider("deepseek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
        Provider("ollama", "http://localhost:11434/v1", embeds=True),
    )
}
OWN_EMBEDDER = "embedder"  # the name that the key of a bare `embedder_url` is stored under
EMBEDDER_KEY = "DHEE_EMBEDDER_KEY"  # this variable serves any embedder, and wins over a stored key


def for_llms(settings: Settings) -> dict[str, Provider]:
    return PROVIDERS | {
        name: PROVIDERS.get(name, Provider(name, url))._replace(url=url) for name, url in settings.llm_urls.items()
    }


def is_local(url: str) -> bool:
    """Whether a URL is on this machine, and so must not go through a proxy."""
    from urllib.parse import urlsplit

    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
