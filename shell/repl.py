"""The shell at a terminal, with history, highlighting and completion."""

import os
import re
import sys
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.lexers import Lexer

from dhee.memory.text.secrets import mask
from dhee.shell import terminal
from dhee.shell.command import load, shell_commands
from dhee.shell.interpreter import Shell
from dhee.shell.syntax import globs, script, words
from dhee.store.errors import DheeError, Unfinished, UsageError
from dhee.vfs import lookup
from dhee.vfs.tree import Tree

_TOKEN = (
    r"(?P<comment>#.*)|(?P<redirect>\d?[<>]+&?)|(?P<operator>[|&;]+)"
    rf"""|(?P<word>(?=[^\s#])(?:{words.WORD})?(?:['"].*)?)"""
)
_STYLES = {
    "command": "bold ansigreen",
    "unknown": "ansired",
    "flag": "ansicyan",
    "quoted": "ansiyellow",
    "operator": "ansimagenta",
    "redirect": "ansimagenta",
    "comment": "ansibrightblack",
}


def tokens(line: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each piece of a line with its kind. The line may be half typed."""
    first = True
    for found in re.finditer(_TOKEN, line):
        kind, text = found.lastgroup or "word", found[0]
        if not text:
            continue
        if kind == "word" and first:
            kind = "command" if text in shell_commands() or text in ("exit", "quit") else "unknown"
        elif kind == "word":
            kind = {"-": "flag", "'": "quoted", '"': "quoted"}.get(text[0], kind)
        first = kind == "operator"
        yield kind, found


class Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def styled(number: int) -> StyleAndTextTuples:
            line, done = document.lines[number], 0
            pieces: StyleAndTextTuples = []
            for kind, found in tokens(line):
                pieces += [("", line[done : found.start()]), (_STYLES.get(kind, ""), found[0])]
                done = found.end()
            return [*pieces, ("", line[done:])]

        return styled


class Completions(Completer):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.current_line_before_cursor
        pieces = list(tokens(line))
        in_word = pieces and pieces[-1][1].end() == len(line) and pieces[-1][0] not in ("operator", "redirect")
        typed = pieces.pop()[1][0] if in_word else ""
        name = ""
        for kind, found in pieces:
            name = "" if kind == "operator" else name or found[0]
        if name in ("", "help"):
            options = {
                other: load(other, shell_commands()).summary for other in shell_commands() if other.startswith(typed)
            }
        elif typed.startswith("-") and name in shell_commands():
            flags = load(name, shell_commands()).flags
            options = {
                n: flag.help for flag in flags for n in flag.names.split() if n.startswith(typed) and n != "-NUM"
            }
        else:
            yield from self._paths(typed)
            return
        yield from (Completion(option, -len(typed), display_meta=text) for option, text in options.items())

    def _paths(self, typed: str) -> Iterator[Completion]:
        folder, slash, start = words.literal(re.sub(r"""(?<!\\)['"]""", "", typed)).rpartition("/")
        try:
            tree = Tree(self._shell.open_memory())
            for child in globs.children(tree, folder + slash or ".", self._shell.cwd):
                if child.name.startswith(start) and (start or child.name[0] != "."):
                    path = folder + slash + child.name
                    target = lookup.resolve(tree, path, self._shell.cwd)[1] if child.is_link else child
                    name = f"{child.name}/" if target and target.is_dir else child.name
                    quoted = re.sub(r"""[\s'"\\|&;<>()$`*?\[{#]""", r"\\\g<0>", folder + slash + name)
                    yield Completion(quoted, -len(typed), display=name)
        except DheeError:
            return


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        super().store_string(mask(string))


def _is_unfinished(line: str) -> bool:
    try:
        script.parse(line)
    except UsageError as error:
        return isinstance(error, Unfinished)
    return (len(line) - len(line.rstrip("\\"))) % 2 == 1


def interact(shell: Shell, history_file: str) -> int:
    os.makedirs(os.path.dirname(history_file), mode=0o700, exist_ok=True)
    session: PromptSession[str] = PromptSession(
        history=_History(history_file),
        lexer=Highlighter(),
        completer=Completions(shell),
        complete_while_typing=False,
        auto_suggest=AutoSuggestFromHistory(),
    )
    print("Dhee's shell. `help` lists the commands, Tab completes, and Ctrl-D leaves.")
    while True:
        try:
            line = session.prompt([("bold ansiblue", f"dhee:{shell.cwd}"), ("", "$ ")])
            while _is_unfinished(line):
                line += "\n" + session.prompt("> ")
            if line.strip() in ("exit", "quit"):
                return 0
            result = shell.execute(line, is_terminal=terminal.is_terminal(sys.stdout))
        except KeyboardInterrupt:
            continue
        except EOFError:
            return 0
        for stream, data in ((sys.stdout, result.stdout), (sys.stderr, result.stderr)):
            terminal.sink(stream)(data if data[-1:] in b"\n" else data + b"\n")
