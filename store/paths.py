"""Paths in the tree: absolute, with no trailing slash but the root's."""


def split(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder or "/", name


def join(folder: str, name: str) -> str:
    return f"{folder}{name}" if folder.endswith("/") else f"{folder}/{name}"


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return path == folder or folder == "/" or path.startswith(folder + "/")


def below(table: str, parameter: str = "path") -> str:
    """SQL for "this row lies below the folder in :parameter", in a form that the path indexes serve."""
    folder, stem = f"{table}.folder", f"rtrim(:{parameter}, '/')"
    return f"({folder} >= {stem} AND {folder} < {stem} || '0' AND ({folder} = {stem} OR {folder} >= {stem} || '/'))"


def at_or_below(table: str, parameter: str = "path") -> str:
    return f"({below(table, parameter)} OR {table}.folder || '/' || {table}.name = :{parameter})"
