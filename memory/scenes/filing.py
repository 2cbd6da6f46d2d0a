"""Filing a conversation's turns: each goes to an open scene, opens one, or makes none."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from dhee.memory.core import Document, Memory, places
from dhee.memory.core.projects import Checkout
from dhee.memory.learnings import learnings
from dhee.memory.scenes import (
    cards,
    choice,
    evidence,
    latest,
    prompts,
    reports,
    scenes,
    subjects,
    todos,
    turns,
    work_trees,
)
from dhee.memory.scenes.prompts import Prompt
from dhee.memory.scenes.scenes import Scene
from dhee.memory.scenes.todos import TodoList
from dhee.memory.scenes.turns import Turn
from dhee.memory.scenes.work_trees import Commit, WorkTree
from dhee.memory.text import tools
from dhee.store import conversations
from dhee.store.conversations import Conversation, Timed
from dhee.store.search import terms

_MOST_ASKED = 6
_GOES_ON = Prompt("chatter")  # stands for the prompt of a turn that has none


class Thread(NamedTuple):
    """What a conversation carries from one filing to the next."""

    unplaced: Sequence[str] = ()  # its last questions that went to no scene. "Yes, do that" makes them a goal.
    todos: TodoList = {}  # noqa: RUF012  (never changed)
    turn_began: float = 0.0  # while a turn is filed only in part
    has_checkpoint: bool = False  # in that turn
    asks_nothing: bool = False  # whether that turn's prompt is only a farewell or a "go on"
    said: Sequence[str] = ()  # the subject of its last report on its scene

    @classmethod
    def of(cls, conversation: Conversation) -> "Thread":
        thread = cls(*json.loads(conversation.summary or "[]"))
        return thread._replace(todos={key: (text, is_done) for key, (text, is_done) in thread.todos.items()})

    def kept_in(self, conversation: Conversation) -> Conversation:
        return conversation._replace(summary=json.dumps(self))


class Unfiled(NamedTuple):
    turns: list[Turn]
    trees: dict[Checkout | None, WorkTree | None]


def prepare(memory: Memory, conversation: Conversation, happened: Sequence[Timed]) -> Unfiled:
    """Read the events and ask git. This needs no lock."""
    found = turns.split(memory, happened)
    since = Thread.of(conversation).turn_began or (found[0].began if found else 0.0)
    worked = {turn.checkout for turn in found if turn.commands or turn.edited}
    return Unfiled(found, {checkout: work_trees.look(memory, checkout, since) for checkout in worked})


def file(memory: Memory, conversation: Conversation, unfiled: Unfiled, episode: Document) -> Conversation:
    """Call it inside a change. Returns the conversation as it is to be stored."""
    thread = Thread.of(conversation)
    for turn in unfiled.turns:
        if turn.checkout is None or turn.checkout.captures:
            filing = _Filing(memory.standing_in(turn.checkout, turn.folder), conversation, thread, turn, episode)
            conversation, thread = filing.run(unfiled.trees.get(turn.checkout))
    return thread.kept_in(conversation)


def scene_of(memory: Memory, conversation: Conversation | None) -> Scene | None:
    document = memory.documents.by_id(conversation.scene) if conversation and conversation.scene else None
    return Scene(memory, document) if document and document.live else None


class _Filing:
    def __init__(
        self, memory: Memory, conversation: Conversation, thread: Thread, turn: Turn, episode: Document
    ) -> None:
        self._memory, self._conversation, self._turn, self._episode = memory, conversation, turn, episode
        self._thread = thread._replace(turn_began=0.0, has_checkpoint=False) if turn.prompt else thread
        self._prompt = turn.prompt or _GOES_ON
        self._began = self._thread.turn_began or turn.began
        self._report = reports.read(self._without_candidates(turn.message))
        self._todos, self._plan = thread.todos, ""
        for call in (call.event for call in turn.calls if tools.is_todo(call.event.tool)):
            self._todos, self._plan = todos.after(self._todos, call), todos.plan_in(call) or self._plan
        self._has_worked = bool(turn.edited or turn.commands or self._plan or self._todos != thread.todos)

    def run(self, tree: WorkTree | None) -> tuple[Conversation, Thread]:
        memory, turn, prompt, thread = self._memory, self._turn, self._prompt, self._thread
        project, current = memory.project(), scene_of(memory, self._conversation)
        is_elsewhere = current and current.document and current.document.project != (project and project.id)
        if (
            is_elsewhere
            and (self._has_worked or prompt.sort == "task")
            and (memory.checkout or not self._follows(current))
        ):
            current = None
        elif current and is_elsewhere:
            self._memory = memory = memory.standing_in(self._checkout_of(current), turn.folder)
        others = [s for s in scenes.in_view(memory) if not current or s.path != current.path]
        files = [*turn.edited, *evidence.changed_by_commands(turn, tree, self._others_files(others), self._began)]
        commits = self._commits(tree)
        handled = None
        if turn.is_housekeeping:
            handled = current or choice.handled(memory, others, prompt, {f for c in commits for f in c.files})
        scene = handled or self._choose(current, others, files)
        if current and prompt.verdict and not (scene is current and self._has_worked and not handled):
            current.set_state(prompt.verdict, turn.began, "the user said so")
        if current and scene is not current and (scene or prompt.verdict):
            current.card.set_facts(Left="for other work" if scene else "")
            scenes.save(memory, current)
            latest.refresh(memory, current)
        if scene:
            self._update(scene, files, commits, tree)
            self._conversation = latest.hand_over(
                memory, self._conversation, scene, self._episode, self._is_news(files)
            )
            self._conversation = self._conversation._replace(scene=scene.document and scene.document.id)
        asked = [*thread.unplaced, prompt.text][-2:] if prompt.sort == "question" else thread.unplaced
        if scene and self._report.is_substantial:
            thread = thread._replace(said=sorted(subjects.of(memory, turn.message)))
        return self._conversation, thread._replace(
            unplaced=() if scene else asked,
            todos=self._todos,
            turn_began=0.0 if turn.is_closed else self._began,
            asks_nothing=prompt.sort == "chatter" if turn.prompt else thread.asks_nothing,
        )

    def _commits(self, tree: WorkTree | None) -> list[Commit]:
        if not (tree and re.search(r"commit|revert|cherry-pick", " ".join(self._turn.commands))):
            return []
        return [commit for commit in tree.commits if self._began - 1 <= commit.at <= self._turn.ended + 1]

    def _follows(self, scene: Scene | None) -> bool:
        """Whether a turn of an agent that stands above several checkouts goes on with this scene."""
        return scene is not None and not self._turn.edited and not choice.leaves(self._memory, scene, self._prompt, [])

    def _checkout_of(self, scene: Scene) -> Checkout | None:
        name = places.project_name(scene.path)
        return Checkout(name, branch=scene.branch) if name else None

    def _is_news(self, files: list[str]) -> float:
        """When the turn began, if it changed anything. A checkpoint from before that is out of date."""
        return self._began if files or any("commit" in line for line in self._turn.commands) else 0.0

    def _others_files(self, others: list[Scene]) -> set[str]:
        if not self._turn.commands:
            return set()
        running = conversations.unfiled_calls(self._memory.db, apart_from=self._conversation)
        edited = (file for call in running for file in self._turn.edited_by(call))
        return {*edited, *(file for scene in others for file in scene.card.files())}

    def _choose(self, current: Scene | None, others: list[Scene], files: list[str]) -> Scene | None:
        memory, prompt, report = self._memory, self._prompt, self._report
        is_request = prompt.sort in ("task", "paste") and not (report.is_farewell and not self._turn.calls)
        # Looking into a fault is work, though it begins with a question and has changed nothing yet.
        is_request |= prompt.reports_trouble and not current and bool(self._turn.calls)
        is_work = self._has_worked or is_request or (prompt.resumes and prompt.sort != "question")
        if current and prompt.confirms and current.card.fact("Unfinished"):
            return current
        if not is_work:
            says_more = (
                report.is_substantial
                and not report.is_farewell
                and (prompt.sort == "question" or report.says_unfinished or not self._turn.prompt)
            )
            is_wanted = says_more or self._thread.turn_began
            return (
                current
                if current and is_wanted and (report.left or choice.is_related(memory, current, prompt))
                else None
            )
        if current and not self._leaves(current, files):
            named = choice.likest(memory, others, prompt, files) if prompt.resumes else None
            is_other = named and choice.likeness(memory, named, prompt, files) > choice.likeness(
                memory, current, prompt, files
            )
            return named if is_other else current
        leans_back = prompt.refers_back or self._says_nothing_itself(files) or self._goes_on_from_a_question()
        goal = [*self._thread.unplaced] if prompt.sort != "task" or leans_back else []
        whole = prompt._replace(text=" ".join([*goal, prompt.text if prompt.sort != "chatter" else ""]).strip())
        if prompt.resumes:
            others += [scene for scene in choice.named_by(memory, prompt) if scene.path not in (s.path for s in others)]
        if found := choice.likest(memory, others, whole, files):
            return found
        here = [scene for scene in choice.by_worth(memory, others) if scene.is_on_branch_of(memory)]
        if here and not subjects.of(memory, whole.text) and (prompt.resumes or prompt.refers_back):
            return here[0]  # It is the one that this conversation was given at its start.
        has_no_subject = self._has_worked and not goal and self._says_nothing_itself(files)
        if has_no_subject and (found := choice.by_deeds(memory, here, subjects.of(memory, report.gist), files)):
            return found
        if not (self._has_worked or is_request):
            return None
        told = whole.text if prompt.sort != "paste" or goal else ""
        title = prompts.title_of(told) or prompts.title_of(report.gist) or ", ".join(files[:3]) or "Untitled work"
        scene = scenes.new(memory, title, whole.text, self._began)
        scene.card.set_facts(Purpose=choice.purpose_for(memory, whole.text))
        return scene

    def _leaves(self, current: Scene, files: list[str]) -> bool:
        ticked = {text for text, is_done in self._todos.values() if is_done}
        return not ticked.intersection(current.card.open_items()) and choice.leaves(
            self._memory, current, self._prompt, files, frozenset(self._thread.said)
        )

    def _says_nothing_itself(self, files: list[str]) -> bool:
        """A report takes up the subject of its request. "Take over", a typo or "2" has none that it could take up."""
        asked = subjects.of(self._memory, self._prompt.text)
        echoed = asked & subjects.of(self._memory, self._turn.message, *files)
        return not asked or (len(asked) < 5 and not echoed and (self._report.is_substantial or self._prompt.resumes))

    def _goes_on_from_a_question(self) -> bool:
        return bool(subjects.of(self._memory, self._prompt.text) & subjects.of(self._memory, *self._thread.unplaced))

    def _update(self, scene: Scene, files: list[str], made: list[Commit], tree: WorkTree | None) -> None:
        memory, turn, prompt, report, card = self._memory, self._turn, self._prompt, self._report, scene.card
        is_request = prompt.sort in ("task", "paste") or (prompt.sort == "question" and self._has_worked)
        if (is_request or prompt.confirms) and not any(prompt.text in goal for goal in card.items(cards.GOAL)):
            card.add(cards.ASKED, [prompt.text], _MOST_ASKED)
        if is_request:
            evidence.take_request(memory, card, prompt.text, turn.began)
        if (is_request and subjects.of(memory, prompt.text) and not turn.is_housekeeping) or turn.edited or report.left:
            scene.set_state("open", turn.began)
        ticked = card.ticked_items()
        evidence.take_commands(card, turn)
        if self._todos != self._thread.todos:
            evidence.take_todos(memory, card, self._thread.todos, self._todos)
        if self._plan:
            card.set_facts(Plan=self._plan)
        commits = evidence.take_commits(memory, scene, made)
        if tree and scene.is_on_branch_of(memory):
            evidence.follow_rewrites(card, tree)
            if re.search(r"git (?:checkout|restore|reset --hard|clean)", " ".join(turn.commands)):
                evidence.drop_reverted(card, tree)
        evidence.take_files(card, [*(file for commit in commits for file in commit.files[:20]), *files], tree)
        if files or commits:
            listed = {text for text, is_done in self._todos.values() if not is_done}
            evidence.tick(memory, card, [*report.done, *([prompt.text] if commits and is_request else [])], listed)
        self._take_report(scene, is_request)
        has_more = choice.is_unfinished(scene) or any(not item.startswith("[") for item in card.items(cards.NEXT))
        if report.says_all_done and turn.is_closed and (files or commits) and not has_more:
            scene.set_state("done", turn.ended, "the agent said so")
        elif card.ticked_items() != ticked or (self._thread.turn_began and turn.is_closed):
            evidence.end_if_done(scene, turn.ended)
        branch = scene.branch if turn.is_housekeeping and not commits else None  # A merge leaves the agent elsewhere.
        scenes.note_work(memory, scene, self._conversation.host, self._episode, turn.ended, branch)
        if tree and scene.is_on_branch_of(memory):
            work_trees.take_tests(card, tree)
        with memory.change("record") as writer:
            writer.link(scenes.save(memory, scene), learnings.DERIVED_FROM, self._episode)
        evidence.link_reversals(memory, scene, commits)

    def _take_report(self, scene: Scene, is_request: bool) -> None:
        turn, report, card = self._turn, self._report, scene.card
        is_of_work = bool(self._has_worked or is_request or self._thread.turn_began) and not turn.is_housekeeping
        is_of_work |= not turn.prompt and len(report.gist) > 200  # It waited for a job in the background.
        is_news = report.is_substantial or (report.says_something and bool(turn.edited))
        stands = not card.items(cards.STANDS) or (is_news and is_of_work and not self._thread.has_checkpoint)
        if not report.is_farewell:
            evidence.take_report(self._memory, card, report, turn.ended, stands=stands, asked=self._prompt.text)
        if not turn.is_closed:
            card.set_facts(
                Unfinished=turn.cut_off or "its last turn has no closing report: it was cut off, or is still running"
            )
        elif (is_of_work and report.is_substantial) or (
            (is_of_work or self._has_worked or self._prompt.confirms)
            and not card.fact("Unfinished").startswith("the agent")
        ):
            card.set_facts(Unfinished="the agent said that more is to come" if report.says_unfinished else "")

    def _without_candidates(self, message: str) -> str:
        """An agent tells what it has proposed, in its own words, and a candidate must reach no other agent."""
        memory = self._memory
        recent = (
            [found for found in learnings.candidates(memory) if found.at >= self._conversation.started]
            if message
            else []
        )
        lessons = [words for found in recent[-20:] if (words := set(terms.content_words(memory.text(found))))]

        def checked(sentence: re.Match[str]) -> str:
            words = set(terms.content_words(sentence[0]))
            shared = ((len(words & lesson), lesson) for lesson in lessons)
            retells = any(
                count >= max(min(3, len(lesson)), min(len(words), len(lesson)) / 2) for count, lesson in shared
            )
            return "[on a candidate]" if retells else sentence[0]

        return re.sub(r"\S.*?(?:[.!?。](?= )|$)", checked, message, flags=re.MULTILINE) if lessons else message
