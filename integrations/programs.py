"""Where this installation's own programs are."""

import os
import sys
from contextlib import suppress
from functools import cache


@cache
def path(name: str) -> str:
    """In full, for a host or an editor that has another PATH. After `pip install --user` that is not beside Python."""
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("dhee") or ():
            if file.parts[-2:] == ("bin", name):
                return os.path.normpath(file.locate())
    return os.path.join(os.path.dirname(sys.executable), name)
