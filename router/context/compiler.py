"""Fills a hard budget with what is relevant to a task, or with nothing."""

from typing import NamedTuple

from dhee.memory import places
from dhee.memory.core import Memory
from dhee.memory.recall import ranking
from dhee.memory.text.secrets import mask
from dhee.store.errors import UsageError
from dhee.store.text import count_tokens

BUDGET = 300


class Compiled(NamedTuple):
    text: str
    tokens: int
    notice: str | None


def compile_context(memory: Memory, task: str, budget: int = BUDGET) -> Compiled:
    if budget < 0:
        raise UsageError(f"the budget is {budget}; give a number of tokens")
    scope = ranking.scope_for(memory, injected=True)
    results, notice = ranking.rank(memory, task, scope._replace(without=[*scope.without, places.EPISODES]))
    elements: list[str] = []
    for document, passage, _, cosine in results[:10]:
        text = mask(passage.text).replace("&", "&amp;").replace("<", "&lt;")
        element = f'<{document.kind} path="{document.path}">{text}</{document.kind}>'
        if (cosine is None or cosine >= 0.3) and count_tokens(_block([*elements, element])) <= budget:
            elements.append(element)
    text = _block(elements) if elements else ""
    return Compiled(text, count_tokens(text), notice)


def _block(elements: list[str]) -> str:
    return "\n".join(['<dhee v="1">', *elements, "</dhee>"])
