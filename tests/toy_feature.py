"""A feature in one file. test_features.py copies it into a copy of the package, as memory/toy/feature.py."""

from dhee.memory.core import Answer, Area, Content, Dir, DirEntry, Feature, File, Flag, Kind, computed, files, verb
from dhee.memory.core.pieces import Standing
from dhee.memory.core.routes import READ_ONLY
from dhee.memory.gate.refusals import attempt
from dhee.memory.text import capture


@verb("TEXT", prose=True, times=Flag("--times", "how often it is said", "N"))
def rhyme(view, text: str, *, times: int = 1):
    """Keep a rhyme."""
    text = capture.required(text, "the rhyme")
    path, data = view.memory.free_path("/rhymes", text.split()[0].lower()), f"{text}\n".encode() * times
    with attempt(view.memory, path, data):
        files.save(view.memory, path, data)
    return Answer({"path": path}, path)


def newest_at_a_start(memory, need):
    return [Standing(found, 5.0) for found in memory.documents.of_kind("rhyme", None)[:1] if need.is_start]


def chorus(view):
    """Stands for a file that is costly to make. It leaves a mark, by which a test knows that it was read."""
    with open(view.memory.home.file("chorus-was-read"), "w"):
        return Content.of(b"la la la\n")


FEATURE = Feature(
    kinds=[Kind("rhyme", plural="rhymes", tag="rhyme")],
    areas=[
        Area("/rhymes", "rhyme"),
        computed(
            Dir("/songs", entries=lambda view: [DirEntry("chorus", READ_ONLY, 9, 0, live=True)]),
            File(
                "/songs/{name}",
                lambda view, name: chorus(view),
                size=lambda view, name: 9 if name == "chorus" else None,
            ),
            in_grep=False,
        ),
    ],
    verbs=[rhyme],
    context=[newest_at_a_start],
)
