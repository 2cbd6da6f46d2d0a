"""Import statements, and which files they mean. No build settings are read: a module is matched by its ending."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

from dhee.memory.code import roles

_STAND_FOR_THEIR_FOLDER = ("__init__", "index", "mod")
_ENDING = r"\.(?:[cm]?[jt]sx?|vue|svelte|rb|(?:ba)?sh|h|hpp|hh)$"


def read(statement: str, language: str) -> tuple[list[str], list[str]]:
    """The modules of a statement, as paths with no ending, and the names that it takes from them."""
    if language == "python":
        head, _, rest = " ".join(re.sub(r"#.*|\\\n", "", statement).split()).partition("import")
        names = re.findall(r"(?:^|[,(])\s*([\w.]+)", rest)
        if not head:
            return [name.replace(".", "/") for name in names], []
        dotted = head.removeprefix("from").strip()
        dots = len(dotted) - len(dotted.lstrip("."))
        module = "/".join(filter(None, [*(["."] if dots else []), *[".."] * (dots - 1), *dotted.split(".")]))
        return [module, *(f"{module}/{name}" for name in names)], names
    if language in ("java", "rust"):
        head, _, rest = re.sub(r"^.*?\b(?:use|import)(?: static)?\s|\sas \w+", "", statement).partition("{")
        start = [part for part in re.findall(r"\w+", head) if part not in ("crate", "self", "super")]
        each = [[*start, *re.findall(r"\w+", item)] for item in rest.split(",")]
        modules = ["/".join(parts[:length]) for parts in each for length in (len(parts), len(parts) - 1)]
        return [module for module in modules if module], [parts[-1] for parts in each if parts]
    quoted = re.findall(r"""["'<`]([^"'<>`\s]+)["'>`]""", statement) or statement.split()[1:2]
    module = re.sub(_ENDING, "", re.sub(r"^(?:[@~#]|.*\$\{?\w+\}?)/", "", quoted[-1])) if quoted else ""
    taken = re.findall(r"(?<!as )\b[A-Za-z_]\w*", re.sub(r"""["'].*""", "", statement))
    names = [name for name in taken if name not in ("import", "export", "type", "from", "as", "require")]
    is_script = language in ("javascript", "typescript", "tsx")
    return [f"./{module}" if "require_relative" in statement else module] if module else [], names if is_script else []


def qualified(code: str, statements: list[str], language: str) -> set[tuple[str, str]]:
    """The names that are written after their module's, as in `time.Parse`, each with that module."""
    if language == "rust":
        paths = (path.split("::") for path in set(re.findall(r"\b[a-z_]\w*(?:::\w+)+", code)))
        return {(name, parts[0]) for parts in paths for name in parts[1:]}
    bound: dict[str, str] = {}
    for statement in statements:
        modules, names = read(statement, language)
        if language == "python":
            whole = modules[1:] if names else [module.partition("/")[0] for module in modules]
            bound |= {key_of(module): module for module in whole}
            aliases = re.findall(r"(\w+) +as +(\w+)", statement)
            bound |= {alias: module for name, alias in aliases for module in modules if key_of(module) == name}
        elif modules and (alias := re.match(r"(?:import (?:\* as )?)?(\w+) *(?:[\"=]|from\b)", statement)):
            bound[alias[1]] = modules[0]
        elif modules and language == "go":
            bound[key_of(_without_version(modules[0]))] = modules[0]
    dotted = (word.split(".") for word in set(re.findall(r"[\w.]+", code)) if "." in word) if bound else ()
    return {(name, bound[holder]) for holder, name, *_ in dotted if holder in bound and name}


def _without_version(module: str) -> str:
    return re.sub(r"[/.]v\d+$", "", module)


def may_offer(importer: str, module: str, path: str, own_names: Container[str]) -> bool:
    """Whether a name from that module may be one that the file at `path` defines, and that a package passes on.

    `own_names` are those of the checkout's folders and modules.
    """
    first, folder = module.partition("/")[0], os.path.dirname(path)
    if not are_kin(importer, path) or path.endswith(".java"):
        return False
    if path.endswith(".go"):
        return "." in first and not folder and key_of(_without_version(module)) in own_names
    if path.endswith(".rs"):
        return first not in ("std", "core", "alloc")
    if _family(path) == "python":
        return first == "." or first in path.split("/")
    return first in (".", "..") or (module.split("/")[1] if first[:1] == "@" and "/" in module else first) in own_names


def key_of(module: str) -> str:
    """The last name of a module, under which its importers are filed."""
    last = module.rstrip("/").rpartition("/")[2]
    return "." if last in (".", "..", "index") else last


def module_of(path: str) -> str:
    folder, stem = os.path.split(os.path.splitext(path)[0])
    return folder if path.endswith(".go") or stem in _STAND_FOR_THEIR_FOLDER else os.path.join(folder, stem)


def stands_for_its_folder(path: str) -> bool:
    return os.path.splitext(os.path.basename(path))[0] in _STAND_FOR_THEIR_FOLDER


def keys_for(path: str) -> Iterator[str]:
    yield key_of(module_of(path))
    if stands_for_its_folder(path):
        yield "."


def paths_with_keys(keys: Iterable[str]) -> re.Pattern[str]:
    """Matches "/PATH" for every file that may have one of these keys. It is far cheaper than `keys_for`."""
    names = "|".join("[^/]+" if key == "." else re.escape(key) for key in keys)
    return re.compile(rf"/(?:{names})(?:\.\w+|/(?:{'|'.join(_STAND_FOR_THEIR_FOLDER)})\.\w+|/[^/]+\.go)$")


def means(importer: str, module: str, path: str, files: Container[str]) -> bool:
    """Whether `module`, as the importer wrote it, is the file at `path`."""
    own, module = module_of(path), module.removesuffix("/index")
    if not are_kin(importer, path):
        return False
    if module.startswith("."):
        return os.path.normpath(os.path.join(os.path.dirname(importer), module)) == (own or ".")
    if path.endswith(".go"):
        return bool(own) and f"/{module}".endswith(f"/{own}") and (module != own or "/" in own)
    if path.endswith(".rs") and "/" in module and f"/{own}".endswith("/src/" + module.partition("/")[2]):
        return True  # It begins with the name of a crate.
    if not f"/{own}".endswith(f"/{module}") or (_family(path) == "script" and "/" not in module):
        return False
    return f"{own.removesuffix(module)}__init__.py" not in files  # `import json` is not a package's own json.py.


def are_kin(one: str, other: str) -> bool:
    """Whether their languages let one use the other."""
    return _family(one) == _family(other)


def has_global_names(path: str) -> bool:
    return _family(path) in ("c", "ruby", "bash")


@lru_cache(maxsize=1 << 12)
def _family(path: str) -> str:
    language = roles.language_of(path) or "script"
    return {"javascript": "script", "typescript": "script", "tsx": "script", "cpp": "c"}.get(language, language)


def sees_without_import(user: str, path: str) -> bool:
    """In Go and Java, a folder is one package. Java's tests are in that package too, in a folder of their own."""

    def package(file: str) -> str:
        return re.sub(r"(?:^|.*/)src/\w+/java/", "", os.path.dirname(file))

    return path.endswith((".go", ".java")) and are_kin(user, path) and package(user) == package(path)
