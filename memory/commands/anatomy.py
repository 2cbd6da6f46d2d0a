"""Classifies a command by its words alone. The tables list everyday tools, and nothing specific to one project."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from dhee.memory.commands.command import HostCommand, is_assignment

VIEW, EDIT, SETUP, WORK = "view", "edit", "setup", "work"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_VIEWERS = _set(
    """cat ls ll grep egrep fgrep rg ag find fd head tail nl wc less more tree pwd echo printf which whereis type
    command file stat du df diff cmp sort uniq cut tr awk sed jq yq xargs column od xxd hexdump strings printenv env ps
    pgrep lsof date whoami uname id man test [ true false sleep wait read set basename dirname realpath readlink bat
    clear history exit dhee"""
)
_EDITORS = _set("rm rmdir mv cp tee patch apply_patch ed vi vim nano truncate dd kill pkill killall")
_SETUP = _set("mkdir touch chmod chown ln source . export unset ulimit")
_SETUP_VERBS = _set("install i ci add sync venv fetch download restore bootstrap submodule lfs activate use")
_VIEW_VERBS = _set("list ls show view info freeze status ps logs help version which why outdated")
_INTERPRETER = r"(?:python|pypy|ruby|perl|php|lua)[\d.]*|node|(?:ba|z|da)?sh|tsx|ts-node|Rscript"
# After one of these comes another word that says what is run.
_PASSING = _set("run run-script exec x dlx compose submodule lfs mod tool pip pr sudo")
_PURPOSES = {
    "test": r"tests?$|^test|^spec$|rspec|jest|mocha|^tox$|^nox$|unit$|^e2e$",
    "lint": r"lint|^clippy$|^vet$|^flake8$|^ruff$|rubocop",
    "format": r"^fmt$|format|prettier|^black$",
    "types": r"typecheck|^tsc$|^mypy$|^pyright$",
    "build": r"build|^compile$|^package$|^g?cc$|^[gc]\+\+$|^clang|^javac$|^c?make$|^ninja$",
    "deploy": r"^deploy|^release$|^publish$",
}
_SCRIPT_VERBS = _set("test check build lint migrate makemigrations assemble install deploy generate package verify")
_TASK_RUNNERS = _set("make gmake just task rake npm pnpm yarn bun cargo go mvn gradle dotnet bazel nx turbo")
_ONLY_ASKING = _set("--version --help -h -V --dry-run --collect-only --list")


class Anatomy(NamedTuple):
    head: str  # what is run, in one standard spelling: `tests/all.py`, `npm run build`, `python -m unittest`
    length: int  # how many words of the command the head covers
    script: str  # the file that is run, if it belongs to the project
    interpreted: bool  # whether an interpreter such as python or node runs it


@lru_cache(maxsize=1 << 14)
def anatomy(command: HostCommand) -> Anatomy:
    argv, head, at = command.argv, list[str](), 0
    script, interpreted = "", False
    while at < len(argv):
        word, name = argv[at], os.path.basename(argv[at])
        following = argv[at + 1 : at + 3]
        at += 1
        if re.fullmatch(_INTERPRETER, name):
            interpreted = True
            if following[:1] == ("-m",) and following[1:]:
                head += [name.rstrip("0123456789."), "-m"]
                at += 1
                continue
            if not following or following[0].startswith("-"):
                head.append(name.rstrip("0123456789."))
                if following[:1] == ("--test",):  # Node's own runner
                    head.append("--test")
                    at += 1
                break
            word, at = following[0], at + 1
        elif "/" not in word or word.startswith("/") or re.search(r"(?:env|node_modules)/\.?bin/", word):
            head.append(name)
            is_tool = len(head) == 1 or head[-2] == "sudo" or (head[-2] == "-m" and not _purpose_of([name]))
            goes_on = following and re.fullmatch(r"[a-z][\w:-]*|\./\S+", following[0])
            takes_verb = is_tool and name not in _SETUP and _purpose_of([name]) != "test"
            if goes_on and (name in _PASSING or (takes_verb and "/" not in following[0])):
                continue
            head += _late_verb(argv[at:]) if takes_verb and name in _TASK_RUNNERS else []
            break
        script = os.path.normpath(os.path.join(command.folder, word))
        head.append(script)
        if argv[at : at + 1] and argv[at] in _SCRIPT_VERBS:
            head.append(argv[at])
            at += 1
        break
    return Anatomy(" ".join(head), at, script, interpreted)


def _late_verb(words: tuple[str, ...]) -> list[str]:
    """Find a verb that comes after flags, such as `test` in `mvn -q -pl core test`. Returns at most one word."""
    bare = [word for word in words if re.fullmatch(r"[a-z][\w:-]*", word)]
    return [word for word in bare if word in _SCRIPT_VERBS or _purpose_of([word])][-1:]


def operands(command: HostCommand) -> list[str]:
    head, length, *_ = anatomy(command)
    rest = (word for word in command.argv[length:] if not word.startswith("-") and not is_assignment(word))
    return [word for word in rest if word != head.split()[-1]]


def flags(command: HostCommand) -> list[str]:
    return [
        word for word in command.argv[1:] if re.match(r"--?[A-Za-z]|\+[a-z]|[A-Z][A-Z_0-9]*=", word) and word != "-m"
    ]


@lru_cache(maxsize=1 << 14)
def role(command: HostCommand) -> str:
    head, _, script, _ = anatomy(command)
    program, words, rest = os.path.basename(command.argv[0]), head.split(), command.argv[1:]
    if program == "cp" and re.search(r"\.(?:example|sample|dist|template)\b", " ".join(rest[-2:-1])):
        return SETUP
    if program in _EDITORS or (program in ("sed", "perl") and any(re.match(r"-\w*i", word) for word in rest)):
        return EDIT
    if program in _VIEWERS and not script:
        return VIEW
    if _ONLY_ASKING & set(rest) or (program == "make" and "-n" in rest) or (words[1:] and words[-1] in _VIEW_VERBS):
        return VIEW
    if program == "git" and not {"submodule", "lfs"} & set(words):
        changes = {"apply", "checkout", "restore", "stash", "reset", "pull", "merge", "rebase", "revert", "switch"}
        return EDIT if changes & set(rest) else VIEW
    return SETUP if program in _SETUP or _SETUP_VERBS & set(words[1:]) else WORK


def purpose(command: HostCommand) -> str:
    """Return "test", "lint", "format", "types", "build" or "deploy", or "" if the command is none of these."""
    words = anatomy(command).head.split()
    return _purpose_of([os.path.splitext(os.path.basename(word))[0] for word in words])


def _purpose_of(words: list[str]) -> str:
    if words[1:] and words[0] == "make":
        words = ["test"] if words[1] == "check" else words[1:]
    parts = [part for word in reversed(words) for part in re.split("[:_-]", word)]
    return next((name for part in parts for name, pattern in _PURPOSES.items() if re.search(pattern, part)), "")


def needs_a_person(command: HostCommand) -> bool:
    """Whether a person must approve the command, since it may reach outside the checkout or skip a check."""
    risky = (
        r"(?i)\b(?:sudo|doas|curl|wget|ssh|scp|rm|dd|chown|push|publish|deploy|release|destroy|drop|prune|delete|reset"
        r"|clean|purge|wipe|nuke|prod|production|migrate|777)\b|://|--force|--no-verify|--insecure|--break-system"
        r"|skip|unsafe|ignore|disable|verify=|_reject|husky|snapshot| -u\b"
    )
    head, _, script, interpreted = anatomy(command)
    if role(command) == SETUP:
        is_usual = head in ("mkdir", "touch", "chmod") or not operands(command)
    else:
        is_task = head.split()[0] in _TASK_RUNNERS and not {"x", "dlx", "exec"} & set(head.split())
        is_usual = bool(purpose(command) or script or interpreted or is_task)
    return not is_usual or bool(re.search(risky, command.line.replace("--release", "")))
