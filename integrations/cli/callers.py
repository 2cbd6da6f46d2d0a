"""`--repo`: running a command as a caller in another folder would."""

from dhee.integrations.access import locate, working_folder
from dhee.memory.core import Flag, Memory
from dhee.shell.call import Call

REPO = Flag("--repo", "act as a caller in this folder", "FOLDER")


def stand_in_repo(call: Call, folder: str | None = None) -> Memory:
    """From now on, the call's memory is that of a caller in `folder`, or in the one that the flag names."""
    if (folder := folder or call.arguments.get("repo")) is not None:
        call.memory = call.memory.standing_in(locate(call.memory.home, working_folder(folder)))
    return call.memory
