"""Bringing a card up to date with what a turn, a checkpoint or git shows."""

import os
import re
from collections.abc import Sequence

from dhee.memory.core import Memory
from dhee.memory.scenes import cards, prompts, runs, scenes, subjects
from dhee.memory.scenes.cards import OPEN_BOX, TICKED_BOX, UNCOMMITTED, Card
from dhee.memory.scenes.reports import Report
from dhee.memory.scenes.scenes import Scene
from dhee.memory.scenes.subjects import Words
from dhee.memory.scenes.todos import TodoList
from dhee.memory.scenes.turns import Turn
from dhee.memory.scenes.work_trees import Commit, WorkTree
from dhee.memory.text import tools
from dhee.store.text import shorten

_MOST_FILES, _MOST_COMMITS, _MOST_TO_DO = 60, 40, 40
_EARLIER = " (suggested earlier)"
_OVERRULED = "The user overruled"
_MOST_CALLS = 300  # the last ones of a turn


def take_commands(card: Card, turn: Turn) -> None:
    changed, working = list[str](), set(turn.commands)
    for call in turn.calls[-_MOST_CALLS:]:
        changed = list(dict.fromkeys([*changed, *turn.edited_by(call)]))
        if call.event.text in working:
            runs.drop_slips(card)
        if tools.is_shell(call.event.tool):
            runs.follow(card, call.event, call.at, changed)


def take_todos(memory: Memory, card: Card, before: TodoList, now: TodoList) -> None:
    """What the conversation's list had before and has no longer goes. The items of other lists stay."""
    replaced = {text for text, _ in (*before.values(), *now.values())}
    listed = [subjects.of(memory, text) for text, _ in now.values()]

    def stays(item: str) -> bool:
        return item[4:] not in replaced and not any(
            subjects.is_same(subjects.of(memory, item[4:]), new) for new in listed
        )

    items = [(TICKED_BOX if is_done else OPEN_BOX) + text for text, is_done in now.values()]
    card.put(cards.TO_DO, [*filter(stays, card.items(cards.TO_DO, only_ours=True)), *items][-_MOST_TO_DO:])
    own = {text for text, is_done in now.values() if not is_done}
    tick(memory, card, [text for text, is_done in now.values() if is_done], apart_from=own)


def tick(memory: Memory, card: Card, proofs: Sequence[str], apart_from: set[str] | None = None) -> None:
    """Tick each open item that one of these texts says has been done."""
    said = [subjects.of(memory, proof) for proof in proofs] if card.open_items() else []

    def is_done(item: str) -> bool:
        return item in proofs or any(subjects.is_within(subjects.of(memory, item), words) for words in said)

    card.tick(lambda item: item not in (apart_from or ()) and is_done(item))


def take_report(memory: Memory, card: Card, report: Report, at: float, *, stands: bool, asked: str) -> None:
    """With `stands`, the report says where the work stands. Otherwise it is a remark on the last one that did."""
    if stands and report.gist:
        card.put(cards.STANDS, [report.gist, *report.pending])
        card.put(cards.SINCE, [])
    elif report.gist:
        lead = f"To “{shorten(asked, 200)}” the agent said" if asked else "The agent said"
        card.add(cards.SINCE, [" ".join([f"{lead}: {report.gist}", *report.pending])], 2)
    if stands or report.left or report.next:
        _take_next(memory, card, report)
    take_decisions(card, report.decided, at)
    card.add(cards.TRIED, report.failed, 6)


def _take_next(memory: Memory, card: Card, report: Report) -> None:
    """A new list replaces the last. Without one, its items stay until they are done."""
    old = card.items(cards.NEXT, only_ours=True)
    boxed = [item for item in old if item.startswith((OPEN_BOX, TICKED_BOX))]
    elsewhere = [subjects.of(memory, item) for item in card.open_items() if OPEN_BOX + item not in boxed]

    def is_among(item: str, texts: list[Words]) -> bool:
        own = subjects.of(memory, item)
        return any(subjects.is_within(own, words) for words in texts)

    left = [OPEN_BOX + item for item in report.left if not is_among(item, elsewhere)]
    done = [subjects.of(memory, sentence) for sentence in report.done]
    suggested = (item.removesuffix(_EARLIER) for item in old if item not in boxed)
    earlier = [] if report.left else [item + _EARLIER for item in suggested if not is_among(item, done)]
    card.put(cards.NEXT, [*(left if report.left else boxed), *(report.next or earlier)])


def take_request(memory: Memory, card: Card, request: str, at: float) -> None:
    """A request may overrule a decision, or cancel a step."""
    refused, decisions = subjects.of(memory, prompts.refused_in(request)), card.items(cards.DECISIONS, only_ours=True)
    chosen = {
        text: re.split(r" (?:for|over|because|since|as|so|instead|rather)\b|[,;:] ", text)[0] for text in decisions
    }
    overruled = [text for text in decisions if refused & subjects.of(memory, chosen[text]) and _OVERRULED not in text]
    if overruled:
        card.put(cards.DECISIONS, (text for text in decisions if text not in overruled))
        take_decisions(card, [f"{_OVERRULED} an earlier choice: {shorten(request, 110)}"], at)
    for words in filter(None, (subjects.of(memory, step) for step in prompts.cancelled_in(request))):
        meant = [
            (section, item)
            for section in (cards.NEXT, cards.TO_DO)
            for item in card.items(section, only_ours=True)
            if all(any(own.startswith(word) for own in subjects.of(memory, item)) for word in words)
        ]
        for section, item in meant if len(meant) == 1 else ():
            card.put(section, (other for other in card.items(section, only_ours=True) if other != item))


def take_decisions(card: Card, decisions: Sequence[str], at: float) -> None:
    for decision in decisions:
        if decision not in card.items(cards.DECISIONS):
            card.add(cards.DECISIONS, [decision], 12)
            card.log(at, "decided", decision)


def take_files(card: Card, changed: Sequence[str], tree: WorkTree | None) -> None:
    """Add files, the latest last, and mark those that are not committed."""
    known = {item.removesuffix(UNCOMMITTED): item for item in card.items(cards.FILES, only_ours=True)}
    files = [*(file for file in known if file not in changed), *(shorten(file, 300) for file in changed)][-_MOST_FILES:]
    marked = (
        (file + UNCOMMITTED if file in tree.uncommitted else file for file in files)
        if tree
        else map(known.get, files, files)
    )
    card.put(cards.FILES, marked)


def drop_reverted(card: Card, tree: WorkTree) -> None:
    """After changes were thrown away, a file that is no longer uncommitted, and in no commit, is as it was."""
    kept = {*tree.uncommitted, *(file for commit in tree.commits for file in commit.files)}
    gone = {file + UNCOMMITTED for file in card.uncommitted() if file not in kept}
    card.put(cards.FILES, (item for item in card.items(cards.FILES, only_ours=True) if item not in gone))


def follow_rewrites(card: Card, tree: WorkTree) -> None:
    """After an amend, a rebase or a reset, a commit has another id, or has gone."""
    ids = {subject: name for name, subject in reversed(tree.branch.items())}
    judged = {entry.detail for entry in card.logged() if entry.what == "committed" and entry.at >= tree.branch_since}
    for item in card.items(cards.COMMITS, only_ours=True):
        name, _, subject = item.partition(" ")
        if item in judged and name not in tree.branch:
            for section in (cards.COMMITS, cards.LOG):
                lines = card.items(section, only_ours=True)
                kept = lines if subject in ids else (line for line in lines if not line.endswith(item))
                card.put(section, (line.replace(item, f"{ids.get(subject)} {subject}") for line in kept))


def changed_by_commands(turn: Turn, tree: WorkTree | None, others: set[str], since: float) -> list[str]:
    """The files that a turn's commands changed. `others` are those that other work is known to have touched."""
    commands = "\n".join(turn.commands)
    found = []
    for file, at in tree.uncommitted.items() if tree and commands else ():
        is_named = os.path.basename(file) in commands
        is_meanwhile = since - 0.1 <= at <= turn.ended + 1
        if (is_meanwhile and (is_named or file not in others)) or (is_named and not at):
            found.append(file)
    # So many are what a build or an install wrote.
    return found if len(found) <= _MOST_FILES // 2 else [file for file in found if os.path.basename(file) in commands]


def take_commits(memory: Memory, scene: Scene, commits: Sequence[Commit]) -> list[Commit]:
    """List those that the card lacks, tick what they settle, and return them."""
    card = scene.card
    new = [commit for commit in commits if not any(item.startswith(commit.id) for item in card.items(cards.COMMITS))]
    for commit in new:
        amended = [item for item in card.items(cards.COMMITS, only_ours=True) if item[8:] != commit.subject]
        card.put(cards.COMMITS, [*amended, f"{commit.id} {commit.subject}"][-_MOST_COMMITS:])
        card.log(commit.at, "committed", f"{commit.id} {commit.subject}")
    tick(memory, card, [commit.subject for commit in new])
    return new


def link_reversals(memory: Memory, scene: Scene, commits: Sequence[Commit]) -> None:
    """Tie a saved scene to those whose commits it has reverted."""
    for commit in (commit for commit in commits if commit.reverts):
        folder = scenes.folder_of(scenes.callers_project(memory))
        for place, name, _ in list(memory.documents.contents(folder, f"- {commit.reverts} ".encode())):
            earlier = memory.documents.at(f"{place}/{name}")
            if earlier and scene.document and earlier.id != scene.document.id:
                with memory.change("record") as writer:
                    writer.link(scene.document, scenes.REVERSES, earlier)


def end_if_done(scene: Scene, at: float) -> None:
    """Call it after something was ticked."""
    card = scene.card
    if card.ticked_items() and not (card.open_items() or card.items(cards.FAILING) or card.fact("Unfinished")):
        scene.set_state("done", at, "its to-dos are done")
