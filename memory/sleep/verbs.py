"""sleep."""

from collections import Counter

from dhee.memory.core import Answer, Flag, View, verb
from dhee.memory.sleep.state import SleepReport
from dhee.store.text import plural

_SHOWN = 60


@verb("", dry_run=Flag("--dry-run", "say what would change, and change nothing; no LLM is asked"))
def sleep(view: View, *, dry_run: bool = False) -> Answer[SleepReport]:
    """Learn from new episodes: propose lessons and skills, count their trials, and say what changed."""
    from dhee.memory.sleep import cycle  # `help` loads this module, and needs none of the stages.

    report = cycle.sleep(view.memory, dry_run=dry_run)
    changes = report["changes"]
    lines = [f"{change['action']} {change['path']}  {change['detail']}".rstrip() for change in changes[:_SHOWN]]
    if len(changes) > _SHOWN:
        lines.append(f"and {len(changes) - _SHOWN:,} more; --json lists them")
    return Answer(report, "\n".join([*lines, summary(report)]), report["notices"])


def summary(report: SleepReport) -> str:
    done = [f"{count:,} {action}" for action, count in Counter(c["action"] for c in report["changes"]).items()]
    done += [plural(n, noun) for n, noun in ((report["trials"], "trial"), (report["llm_calls"], "LLM call")) if n]
    dry = " (a dry run: nothing was changed)" if report["dry_run"] else ""
    return f"Replayed {plural(report['replayed'], 'new episode')}: {', '.join(done) or 'nothing changed'}{dry}"
