"""What the router has saved, counted against what the host would really have shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from dhee.memory.core import Memory
from dhee.router import policy
from dhee.router.outputs import HOST_LIMITS
from dhee.router.policy import Move
from dhee.store import calls
from dhee.store.calls import Bucket, Used


class Totals(TypedDict):
    calls: int
    raw_tokens: int
    unrouted_tokens: int  # what the host would have shown
    digest_tokens: int
    expansions: int
    expansion_tokens: int
    saved_tokens: int


class RouterReport(Totals):
    buckets: list[dict[str, object]]
    proposed: list[dict[str, object]]
    projected_saved_tokens: int


def totals(seen: Sequence[Used]) -> Totals:
    unrouted, digests = sum(used.call.unrouted for used in seen), sum(used.call.digest for used in seen)
    expanded = sum(used.expanded for used in seen)
    return Totals(
        calls=len(seen),
        raw_tokens=sum(used.call.raw for used in seen),
        unrouted_tokens=unrouted,
        digest_tokens=digests,
        expansions=sum(used.expansions for used in seen),
        expansion_tokens=expanded,
        saved_tokens=unrouted - digests - expanded,
    )


def _cost_at(used: Used, depth: str) -> int:
    """The tokens that a past call would have cost at another depth, assuming the same expansions."""
    call, budget = used.call, policy.budget_for(depth)
    if call.depth is None:
        return call.digest + used.expanded
    if call.raw <= budget:
        return call.digest if call.kind == "whole" else call.raw
    return min(budget, round(call.digest * budget / min(policy.budget_for(call.depth), call.raw))) + used.expanded


def proposal(move: Move) -> dict[str, object]:
    return {**move.bucket._asdict(), "old": move.old, "new": move.new, "calls": move.calls, "expanded": move.expanded}


def describe(move: dict[str, object]) -> str:
    wording = "{tool}, {intent}, {file_type}: {old} to {new}, since {expanded} of {calls} digests were expanded"
    return wording.format_map(move)


def build(memory: Memory) -> RouterReport:
    seen, moves = calls.since(memory.db, 0), policy.propose(memory)
    buckets: dict[Bucket, list[Used]] = defaultdict(list)
    for used in seen:
        buckets[used.call.bucket].append(used)
    whole = totals(seen)
    moved = [(used, move.new) for move in moves for used in buckets[move.bucket]]
    extra = sum(_cost_at(used, depth) - used.call.digest - used.expanded for used, depth in moved)
    return RouterReport(
        **whole,
        buckets=[{**bucket._asdict(), **totals(own)} for bucket, own in sorted(buckets.items())],
        proposed=[proposal(move) for move in moves],
        projected_saved_tokens=whole["saved_tokens"] - extra,
    )


def render(report: RouterReport) -> str:
    if not report["calls"]:
        return "# Router\n\nNothing has been routed yet. Try `dhee exec -- git log -p`.\n"
    share = report["saved_tokens"] / max(report["unrouted_tokens"], 1)
    columns = {
        "tool": "Tool",
        "intent": "Intent",
        "file_type": "Type",
        "calls": "Calls",
        "unrouted_tokens": "Unrouted",
        "digest_tokens": "Digests",
        "expansions": "Expansions",
        "expansion_tokens": "Expanded",
        "saved_tokens": "Saved",
    }
    cells = [
        [f"{row[key]:,}" if isinstance(row[key], int) else str(row[key]) for key in columns]
        for row in report["buckets"]
    ]
    lines = [
        "# Router",
        "",
        f"Saved {report['saved_tokens']:,} tokens ({share:.0%}) in {report['calls']:,} calls: the host would "
        f"have shown {report['unrouted_tokens']:,}, the digests took {report['digest_tokens']:,}, and "
        f"{report['expansions']:,} expansions took {report['expansion_tokens']:,}.",
        "",
        f"The raw output was {report['raw_tokens']:,} tokens. A host cuts long output by itself, so a call or an "
        f"expansion counts for at most {HOST_LIMITS['bash']:,} tokens, and a file's for {HOST_LIMITS['read']:,}.",
        "",
        *(f"| {' | '.join(row)} |" for row in [list(columns.values()), ["---"] * len(columns), *cells]),
    ]
    if report["proposed"]:
        lines += ["", "## What `dhee router tune` would change", "", *(f"- {describe(m)}" for m in report["proposed"])]
        lines += ["", f"With the same expansions, these calls would have saved {report['projected_saved_tokens']:,}."]
    return "\n".join(lines) + "\n"
