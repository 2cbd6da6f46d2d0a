"""sleep."""

from collections import Counter

from dhee.memory.sleep.state import SleepReport
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store.text import plural

_SHOWN = 60


@command("sleep", "", Flag("--dry-run", "say what would change, and change nothing; no LLM is asked"), JSON)
def sleep(call: Call) -> None:
    """Learn from new episodes: propose lessons and skills, count their trials, and say what changed."""
    from dhee.memory.sleep import cycle

    report = cycle.sleep(call.memory, dry_run="dry-run" in call.arguments)
    for notice in report["notices"]:
        call.warn(notice)
    changes = report["changes"]
    lines = [f"{change['action']} {change['path']}  {change['detail']}".rstrip() for change in changes[:_SHOWN]]
    lines += [f"and {len(changes) - _SHOWN:,} more; --json lists them"] * (len(changes) > _SHOWN)
    call.report(report, "\n".join([*lines, summary(report)]))


def summary(report: SleepReport) -> str:
    done = [f"{count:,} {action}" for action, count in Counter(c["action"] for c in report["changes"]).items()]
    done += [plural(n, noun) for n, noun in ((report["trials"], "trial"), (report["llm_calls"], "LLM call")) if n]
    dry = " (a dry run: nothing was changed)" * report["dry_run"]
    return f"Replayed {plural(report['replayed'], 'new episode')}: {', '.join(done) or 'nothing changed'}{dry}"
