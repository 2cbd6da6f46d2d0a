"""What a file is to a project, by its path alone."""

import os
import re
from typing import Literal

# "support" is the tests' own helpers and samples, and "text" is documents and settings.
Role = Literal["source", "test", "support", "text"]
CODE = ("source", "test", "support")

_GRAMMARS = {
    "python": ".py .pyi",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "javascript": ".js .mjs .cjs .jsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "cpp": ".cpp .cc .cxx .hpp .hh",
    "c": ".c .h",
    "ruby": ".rb",
    "bash": ".sh .bash",
}
_LANGUAGE_OF = {ending: name for name, endings in _GRAMMARS.items() for ending in endings.split()}
_UNPARSED = """.kt .kts .swift .cs .php .scala .dart .ex .exs .lua .zig .hs .ml .mli .pl .pm .r .vue .svelte .astro .erl
    .hrl .clj .cljs .cljc .fs .vb .groovy .jl .nim .cr .d .m .mm .elm .gleam .rkt .scm .lisp .el .vim .tcl .ps1
    .zsh .fish .f90 .f .cob .adb .ads .pas .sol .v .sv .vhd .cu .pyx .pxd .gd .odin .lean .nix .rake .asm .s""".split()  # noqa: SIM905
_MARKUP = """.sql .proto .graphql .prisma .tf .css .scss .sass .less .html .erb .jinja .j2 .hbs .twig .glsl
    .wgsl""".split()  # noqa: SIM905
_PROGRAMS = frozenset((*_LANGUAGE_OF, *_UNPARSED))
_TEXTS = frozenset(".md .mdx .rst .adoc .txt .yaml .yml .toml .ini .cfg .json .xml .gradle .cmake .mk .mod".split())  # noqa: SIM905

_NOT_THE_PROJECTS = r"(?:^|/)(?:node_modules|vendor|third_party|\.dhee|__snapshots__)/|[.-]min\.\w+$|-lock\.\w+$"
_AMONG_TESTS = r"(?i)(?:^|/)(?:tests?|spec|__tests__|__mocks__|testdata|fixtures|e2e|\w+Test|[\w.]+\.Tests)/"
_NAMED_AS_TEST = r"test_.*|.*[_.-](?:test|spec|unittest|cy|e2e)(?:-d)?|tests|.*_tests"
_CLASS_OF_TESTS = r"\w+(?:Tests?|IT|Spec|TestCase)"
# Runners of these take any file of such a folder for a test.
_ANY_NAME = r"(?:^|/)(?:tests/.*(?<!/mod)(?<!/main)\.rs|__tests__/[^/]*|test/[^/]*\.[cm]?[jt]s)$"


def language_of(path: str) -> str | None:
    """The grammar that reads it."""
    return _LANGUAGE_OF.get(os.path.splitext(path)[1].lower())


def is_program(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in _PROGRAMS


def is_among_tests(path: str) -> bool:
    return bool(re.search(_AMONG_TESTS, path)) or os.path.basename(path) == "conftest.py"


def role_of(path: str) -> Role | None:
    """None for a file that is not indexed. One with no ending may be a script, which only its first line can tell."""
    name = path.rpartition("/")[2]
    stem, ending = os.path.splitext(name)
    if re.search(_NOT_THE_PROJECTS, path):
        return None
    among_tests = is_among_tests(path)
    if ending.lower() in _PROGRAMS:
        is_test = re.fullmatch(_NAMED_AS_TEST, stem) or re.search(_ANY_NAME, path)
        if is_test or (among_tests and re.fullmatch(_CLASS_OF_TESTS, stem)):
            return "test"
        return "support" if among_tests else "source"
    if among_tests:
        return None
    if ending.lower() in _TEXTS or name.endswith("file"):
        return "text"
    return "source" if ending.lower() in _MARKUP or not (ending or name.startswith(".")) else None
