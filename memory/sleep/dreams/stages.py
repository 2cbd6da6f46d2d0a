"""Puts the stages' questions to the LLM, in turn and within the budget. A question that is not answered waits."""

import itertools
from collections.abc import Iterator

from dhee.memory.commands.anatomy import EDIT, anatomy
from dhee.memory.commands.templates import Slot, Template
from dhee.memory.core import Llm
from dhee.memory.learnings import learnings
from dhee.memory.skills import advice, macros
from dhee.memory.sleep import duplicates, proposals, replay
from dhee.memory.sleep.dreams import prompts, replies
from dhee.memory.sleep.dreams.questions import Asker, Question
from dhee.memory.sleep.dreams.replies import Dreamt
from dhee.memory.sleep.proposals import Proposal
from dhee.memory.sleep.state import Sleep
from dhee.memory.text import markdown
from dhee.store.errors import Invalid, LlmUnavailable, NoUsableReply
from dhee.store.evidence import progress
from dhee.store.settings import LLM_STAGES
from dhee.store.text import fingerprint, plural

_TRIES = 3  # unusable replies to one question
_KINDS = {"counterfactual": "contrast", "schema": "playbook", "practice": "workflow"}


def run(sleep: Sleep) -> None:
    memory, notices = sleep.memory, sleep.report["notices"]
    try:
        llm = memory.outside.llm(memory.home)
    except Invalid as error:
        notices.append(f"no LLM was asked: {error}")
        return
    # What is over the budget waits for something new to happen, so that sleeping twice does not spend twice.
    if llm is None or progress.is_closed(memory.db, _state(sleep, llm), _TRIES):
        return
    waiting = list(_questions(sleep, llm))
    asked = waiting[: memory.settings.llm_calls]
    if sleep.report["dry_run"]:
        if asked:
            notices.append(f"would put {plural(len(asked), 'question')} to the LLM")
        return
    answered = [_ask(sleep, llm, question) for question in asked]
    if waiting[len(asked) :]:
        notices.append(
            f"{plural(len(waiting) - len(asked), 'question')} over the budget `llm_calls`, for a later sleep"
        )
    if all(answered):
        with memory.db.transaction(durable=False):
            progress.note_try(memory.db, _state(sleep, llm), answered=True)


def _state(sleep: Sleep, llm: Llm) -> bytes:
    memory = sleep.memory
    judged = sorted(d.path for d in learnings.every(memory) if not d.path.startswith("/learnings/candidates/"))
    stages = [stage for stage in LLM_STAGES if llm.serves(stage)]
    return fingerprint(repr((progress.extent(memory.db), judged, stages, memory.settings.llm_calls)).encode())


def _key(question: Question) -> bytes:
    return fingerprint(question.key.encode())


def _questions(sleep: Sleep, llm: Llm) -> Iterator[Question]:
    """The stages take turns, and within each the projects do, so that none uses up the budget."""
    memory = sleep.memory
    sleep.replayed = replay.remembered(sleep)
    known, groups = learnings.every(memory), dict(sleep.by_project(all_of_them=True))
    projects = dict.fromkeys([*groups, *(learning.project for learning in known)])
    askers = [Asker(memory, project, groups.get(project, []), known) for project in projects]

    def still_open(stage: str) -> Iterator[Question]:
        questions = _in_turn([getattr(asker, stage)() for asker in askers])
        return (question for question in questions if not progress.is_closed(memory.db, _key(question), _TRIES))

    return _in_turn([still_open(stage) for stage in LLM_STAGES if llm.serves(stage)])


def _in_turn(queues: list[Iterator[Question]]) -> Iterator[Question]:
    return (question for turn in itertools.zip_longest(*queues) for question in turn if question)


def _ask(sleep: Sleep, llm: Llm, question: Question) -> bool:
    memory, notices = sleep.memory, sleep.report["notices"]
    sleep.stage = question.stage
    bodies = [markdown.front_matter(memory.text(learning)).body for learning in question.learnings]
    commands = [run.command for replayed in question.episodes for run in replayed.trace.runs if run.role != EDIT]
    commands += [step for learning in question.learnings for step in advice.of(memory, learning).steps]
    try:
        reply = llm.complete(question.stage, prompts.SYSTEM, prompts.prompt(question.stage, bodies, question.episodes))
    except LlmUnavailable as error:
        notice = f"the LLM did not answer, and is asked again at the next sleep: {error}"
        if notice not in notices:
            notices.append(notice)
        if isinstance(error, NoUsableReply):  # Or it would take its share of every budget, for good.
            sleep.report["llm_calls"] += 1
            with memory.db.transaction(durable=False):
                progress.note_try(memory.db, _key(question), answered=False)
        return False
    sleep.report["llm_calls"] += 1
    dreamt = None
    try:
        dreamt = replies.parse(reply, {anatomy(command).head for command in commands})
    except ValueError as error:
        notices.append(f"a reply for {question.stage} was set aside: {error}")
    with memory.db.transaction():
        said = {
            duplicates.meaning(memory.text(d)) for d in learnings.every(memory) if d.project in (None, question.project)
        }
        for proposal in (_proposal(question, one) for one in dreamt or ()):
            if proposal.key not in said:
                proposals.offer(sleep, question.project, proposal)
        progress.note_try(memory.db, _key(question), answered=dreamt is not None)
    return dreamt is not None


def _proposal(question: Question, dreamt: Dreamt) -> Proposal:
    title = f"Practice: {dreamt.title}" if question.stage == "practice" else dreamt.title
    text, kind = f"# {title}\n\n{dreamt.text}\n", _KINDS.get(question.stage, "heuristic")
    if dreamt.steps and question.stage not in ("schema", "practice"):
        slots = {name: Slot("text") for step in dreamt.steps for name in step.slots}
        body = f"{text}\n{macros.render(Template(dreamt.steps, slots))}"
        text, kind = markdown.with_front_matter({"description": " ".join(dreamt.text.split())[:1024]}, body), "skill"
    sources = [*question.learnings, *(replayed.episode for replayed in question.episodes)]
    return Proposal(duplicates.meaning(text), kind, title, text, sources)
