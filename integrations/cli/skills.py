"""dhee skill."""

import os
from contextlib import suppress

from dhee.integrations.cli import router
from dhee.memory.core import Document, Memory, places
from dhee.memory.learnings import learnings, policy, trials
from dhee.memory.past import subjects
from dhee.memory.skills import bundles, macros
from dhee.memory.team import folders as team
from dhee.memory.text import markdown
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import host_files
from dhee.store.errors import Invalid, PathError, Refused
from dhee.store.text import shorten, valid


def _skill(call: Call) -> Document:
    team.own(call.memory)
    found = learnings.main_file(call.memory, subjects.document(call.tree, call.operands[0]))
    if not learnings.is_skill(found):
        raise Refused(found.path, "this is a lesson, and no skill; `dhee skill list` lists the skills")
    return found


def _described(memory: Memory, skill: Document) -> dict[str, object]:
    steps, slots = [], {}
    with suppress(Invalid):
        template = macros.compile_text(skill.path, memory.text(skill))
        steps, slots = [step.line for step in template.steps], {name: s.type for name, s in template.slots.items()}
    return {
        "name": learnings.name_of(skill.path),
        "id": skill.uid,
        "path": skill.folder,
        "state": places.state_of(skill.path),
        "project": memory.project_name(skill.project),
        "description": markdown.front_matter(memory.text(skill)).text("description"),
        "fitness": trials.fitness_of(memory, skill).data(),
        "steps": steps,
        "slots": slots,
    }


@command("skill list", "", Flag("--all", "those of every project, and the rejected and archived too"), JSON)
def list_(call: Call) -> None:
    """List this project's skills and the global ones, promoted or waiting, with their fitness."""
    team.own(call.memory)
    memory, project = call.memory, call.memory.project()
    skills = list(filter(learnings.is_skill, learnings.every(memory)))
    if "all" not in call.arguments:
        here = [skill for skill in skills if not memory.checkout or skill.project in (None, project and project.id)]
        skills = [skill for skill in here if places.state_of(skill.path) in ("candidate", "promoted")]
    skills.sort(key=lambda skill: (places.state_of(skill.path) != "promoted", skill.path))
    described = [_described(memory, skill) for skill in skills]
    width = max((len(learnings.name_of(skill.path)) for skill in skills), default=0)
    lines = []
    for skill, told in zip(skills, described, strict=True):
        wins, losses = trials.fitness_of(memory, skill)
        record = f"{wins}/{wins + losses} good"
        lines.append(f"{told['name']:{width}}  {told['state']:9}  {record:12}  {shorten(str(told['description']), 90)}")
    call.report({"skills": described}, "\n".join(lines) or "No skills here yet; `dhee sleep` learns them from episodes")


@command("skill show", "NAME", JSON)
def show(call: Call) -> None:
    """Print a skill, its fitness and how it is run."""
    memory, skill = call.memory, _skill(call)
    text = memory.text(skill)
    try:
        macro = macros.usage(skill.path, macros.compile_text(skill.path, text))
    except Invalid as error:
        macro = f"none: {error}"
    facts = f"state: {places.state_of(skill.path)}\nfitness: {trials.fitness_of(memory, skill)}\nmacro: {macro}"
    call.report(_described(memory, skill) | {"text": text}, f"{text.rstrip()}\n\n{facts}")


@command(
    "skill run",
    "NAME [SLOT=VALUE...]",
    Flag("--dry-run", "print the steps, and run none"),
    Flag("--timeout", "end a step after this long", "SECONDS"),
    JSON,
)
def run(call: Call) -> int:
    """Run a promoted skill's steps from the top of this checkout, with no LLM and no shell, and record the trial.

    It stops at the first step that fails, and exits as that did.
    """
    from dhee.integrations import macros as host
    from dhee.integrations.access import working_folder
    from dhee.integrations.daemon import client
    from dhee.router.outputs import ToolCall

    memory, skill = call.memory, _skill(call)
    steps, timeout = host.prepare(memory, skill, call.operands[1:]), router.seconds(call.arguments.get("timeout"))
    if "dry-run" in call.arguments:
        call.report(
            {"steps": [{"command": step.line} for step in steps], "dry_run": True},
            "\n".join(step.line for step in steps),
        )
        return 0
    top = (memory.checkout and memory.checkout.root) or working_folder(None)
    request, ran = ToolCall("bash", mount=client.live_mount(memory.home)), []
    with router.caught_signals() as interrupted:
        for step in host.run(memory, steps, top, request, timeout, interrupted):
            ran.append(step)
            if "json" not in call.arguments:
                call.print(f"$ {step['command']}\n{step['digest']}")
    code = ran[-1]["exit_code"]
    if not interrupted():
        trials.judge(memory, skill, "run", good=code == 0, note=f"{ran[-1]['command']}: exit {code}")
        skill = policy.apply(memory, skill) or skill
    fitness, state = trials.fitness_of(memory, skill), places.state_of(skill.path)
    ending = f"Stopped at step {len(ran)} of {len(steps)}" if code else "Done"
    data = {"ok": code == 0, "exit_code": code, "steps": ran, "state": state, "fitness": fitness.data()}
    call.report(
        data | {"dry_run": False},
        f"{ending}; fitness {fitness}" + ("; the skill is retired" if state == "archived" else ""),
    )
    return code


@command("skill export", "NAME [DIR]", JSON)
def export(call: Call) -> None:
    """Write a skill as the Agent Skills folder DIR/NAME, with its secrets masked. DIR is this folder by default."""

    name, files = bundles.portable(call.memory, _skill(call))
    above = os.path.abspath(call.operands[1] if call.operands[1:] else ".")
    folder = above if os.path.basename(above) == name and call.operands[1:] else os.path.join(above, name)
    if os.path.lexists(folder) and not (os.path.isdir(folder) and not os.listdir(folder)):
        raise Invalid(f"{folder} exists; remove it, or give another DIR")
    for file, (data, mode) in files.items():
        host_files.replace(os.path.join(folder, file), data, mode | 0o600)
    call.report({"folder": folder, "files": sorted(files)}, folder)


@command("skill import", "PATH...", Flag("--global", "for every project, not only this one"), JSON)
def import_(call: Call) -> None:
    """Take in Agent Skills folders, or all of those below a folder. They arrive as candidates."""
    from dhee.integrations.importers import skills

    memory, outcomes = call.memory, []
    for given in call.operands:
        path = os.path.realpath(given)
        found = list(skills.folders_at(os.path.dirname(path) if os.path.basename(given) == places.SKILL_MD else path))
        if not found:
            call.fail(f"{given}: " + (f"no {places.SKILL_MD} is in it" if os.path.exists(path) else "no such folder"))
        for folder in found:
            try:
                with memory.change("import"):
                    project = None if "global" in call.arguments else memory.own_project()
                    outcome = skills.store(
                        memory,
                        folder,
                        f"skill:{project and project.uid}:{valid(folder)}",
                        valid(folder),
                        project and project.id,
                    )
                if outcome.result == "skipped":
                    raise Invalid(f"{folder}/{places.SKILL_MD} is empty")
                outcomes.append(outcome._replace(detail=places.learning_root(outcome.detail) or ""))
            except (OSError, Invalid, PathError) as error:
                call.fail(error)
    listed = [{"source": outcome.source, "result": outcome.result, "path": outcome.detail} for outcome in outcomes]
    call.report({"skills": listed}, "\n".join(f"{o.result} {o.detail or o.source}" for o in outcomes))
