"""One sleep: its stages, in order.

Each change is a short transaction of its own, and each stage can be repeated. An episode counts as done only when every
stage has seen it, so a sleep that is interrupted is finished by the next.
"""

from dhee.memory.core import Memory
from dhee.memory.sleep import corrections, duplicates, fading, fixes, pruning, replay, routines, testing, twins
from dhee.memory.sleep.dreams import dreaming
from dhee.memory.sleep.night import Night, Report
from dhee.store.host_files import alone

STAGES = (
    ("replay", replay.run),
    ("fixes", fixes.run),
    ("routines", routines.run),
    ("corrections", corrections.run),
    ("twins", twins.run),
    ("trials", testing.count_trials),
    ("duplicates", duplicates.run),
    ("fading", fading.run),
    ("fading", pruning.run),
    ("policy", testing.apply_policy),
    ("replay", replay.settle),
    ("dreams", dreaming.run),
)


def sleep(memory: Memory, *, dry_run: bool = False, unattended: bool = False) -> Report:
    if not dry_run:
        with alone(memory.home.file("sleep.lock"), memory.db.on_wait):
            return _run(Night(memory, dry_run=False, unattended=unattended))
    with memory.db.scratch_copy() as copy:
        return _run(Night(memory.in_database(copy), dry_run=True))


def _run(night: Night) -> Report:
    for night.stage, stage in STAGES:
        stage(night)
    if night.report["changes"] and not night.report["dry_run"]:
        night.memory.db.sync()
    return night.report
