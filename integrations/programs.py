"""Where this installation's own programs are."""

import os
import sys
from contextlib import suppress
from functools import cache


@cache
def path(name: str) -> str:
    """The program's full path, for a host with another PATH. After `pip install --user` it is not beside Python."""
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("dhee") or ():
            if file.parts[-2:] == ("bin", name):
                return os.path.normpath(file.locate())
    return os.path.join(os.path.dirname(sys.executable), name)
