"""What sleep asks of an LLM."""

from typing import Protocol


class Llm(Protocol):
    def serves(self, stage: str) -> bool:
        """Whether the settings name a model for this stage."""

    def complete(self, stage: str, system: str, prompt: str) -> str:
        """The text of the reply. Raises LlmUnavailable if no model of the stage's chain gives one."""
