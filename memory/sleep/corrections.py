"""Lessons from what the user said when an agent went wrong, in the user's own words."""

import re

from dhee.memory.commands.anatomy import SETUP, WORK, anatomy
from dhee.memory.notes import notes
from dhee.memory.sleep import proposals
from dhee.memory.sleep.proposals import Proposal, code
from dhee.memory.sleep.state import Replayed, Sleep
from dhee.memory.sleep.traces import Run, Turn
from dhee.memory.text import markdown
from dhee.store.search import terms
from dhee.store.text import shorten

_OBJECTS = (
    r"(?i)^\W*(?:(?:ok(?:ay)?|hey|oh|hmm|ugh|please|and|but)\W+)*(?:no|nope|wrong|stop|wait|actually|instead"
    r"|not (?:that|like|this)|that(?:['’]s| is| was) (?:not|wrong|the wrong)|i (?:said|told|asked))\b"
    r"|^(?:不|错|いや|違う)"
)
_RULE = (
    r"(?i)(?:^|[.!,;:]\s+)\W*(?:please |we |you should |you must )?(?:don['’]?t|do not|never|always)\s+\w"
    r"|^\W*(?:please )?use \S+(?: please)?(?:,| here| in this| for (?:all|every))"
    r"|\bfrom now on\b|\bwe (?:use|prefer)\b|\byou should(?:n['’]t| not| have)\b"
    r"|\b(?:use|run)\b[^.?!]*(?:\binstead\b|\brather than\b|, not\b)|不要|别用|改用|应该用"
)
_DIRECTS = (
    r"(?i)\b(?:use[sd]?|using|run|don['’]?t|never|always|instead|should|must|prefer|wrong \w+|are in|is in"
    r"|avoid|keep|put|only|goes|go in"
    r"|belongs?|lives?|leave|edit|write|call|stop \w+ing)\b|用|使"
)
_POLITE = (
    r"(?i)\bno (?:problem|thanks?|worries|need|rush|idea|further|more)\b|\bnever ?mind\b|\bnot (?:now|yet|sure)\b"
    r"|\b(?:don['’]?t|do not) (?:worry|bother|know|mind|care|understand|see|think|have)\b"
)
# It is about this moment, or is an error that was pasted in.
_PASSING = (
    r"(?i)\b(?:still|yet|for now|right now|just now|let me|i['’]ll|go ahead|keep going|looks good|don['’]?t stop)\b"
    r"|^\W*(?:\w*(?:error|exception|warning)\b[^\n]{0,30}:|traceback)"
)
_MOST = 5  # from one episode


def run(sleep: Sleep) -> None:
    for project, group in sleep.by_project():
        for replayed in (replayed for replayed in group if replayed.fresh):
            turns = [turn for turn in replayed.trace.turns if is_correction(turn) or _names_the_way(replayed, turn)]
            for turn in turns[:_MOST]:
                proposals.offer(sleep, project, _proposal(replayed, turn))


def is_correction(turn: Turn) -> bool:
    text = re.sub(_POLITE, " ", turn.text)
    if len(terms.content_words(text)) < 2 or terms.is_small_talk(text) or re.search(f"{_PASSING}|^[</{{]", text):
        return False
    statements = " ".join(part for part in re.split(r"(?<=[.!?。？])\s+", text) if not part.endswith(("?", "？")))
    objects = turn.interrupted or (bool(re.search(_OBJECTS, text)) and not turn.answers)
    return bool(re.search(_RULE, statements) or (objects and re.search(_DIRECTS, statements)))


def _around(replayed: Replayed, turn: Turn) -> tuple[Run | None, Run | None]:
    commands = [run for run in replayed.trace.runs if run.role in (WORK, SETUP) and run.literal]
    before = next((run for run in reversed(commands) if turn.step - 3 < run.step <= turn.step), None)
    return before, next(
        (run for run in commands if turn.step < run.step <= turn.step + 3 and run.ok is not False), None
    )


def _names_the_way(replayed: Replayed, turn: Turn) -> bool:
    """A bare "No, pnpm." is a correction if the agent then changes to that program."""
    before, after = (run and anatomy(run.command).head.split()[0] for run in _around(replayed, turn))
    is_objection = re.search(_OBJECTS, turn.text) and not re.search(_PASSING, turn.text)
    return bool(is_objection and before and after and before != after and after.lower() in terms.words(turn.text))


def _proposal(replayed: Replayed, turn: Turn) -> Proposal:
    before, after = _around(replayed, turn)
    around = [
        f"{when} the agent ran {code(shorten(run.command.line, 160))}."
        for when, run in (("Before that,", before), ("After it,", after))
        if run
    ]
    quoted = "\n".join(f"> {line}".rstrip() for line in turn.text.splitlines())
    body = "\n\n".join(filter(None, [f"# {shorten(turn.text, 80)}", "The user said:", quoted, " ".join(around)])) + "\n"
    if after and _is_named(after, turn.text) and not (before and before.command == after.command):
        program = after.command._replace(argv=after.command.argv[: anatomy(after.command).length])
        body = markdown.with_front_matter({"run": [program.line]}, body)
    name = re.sub(r"(?i)^\W*(?:no|nope|wait|actually|please)\b\W*", "", turn.text)
    return Proposal(notes.gist(name, ""), "heuristic", name, body, [replayed.episode])


def _is_named(run: Run, text: str) -> bool:
    """Whether the user asked for this very program, so that its later runs are trials of the lesson."""
    program = re.escape(anatomy(run.command).head.split()[0])
    return bool(
        re.search(rf"(?i)(?<!n't )(?<!not )(?<!never )\b(?:use|run|with|via) `?(?:\./)?{program}(?![\w-])", text)
    )
