"""/memories on the mount against a plain folder, under random operations from the mount and from the shell."""

import errno
import itertools
import os
import stat

from hypothesis import HealthCheck, settings, stateful
from hypothesis import strategies as st

PATHS = st.lists(st.sampled_from(["a", "b", "c.md"]), min_size=1, max_size=3).map("/".join)
DATA = st.binary(max_size=40) | st.sampled_from([b"text\n", b"x" * 5000, b"y" * 8192])


def picture(root):
    found = {}
    for path in root.rglob("*"):
        status = path.lstat()
        is_file = stat.S_ISREG(status.st_mode)
        found[str(path.relative_to(root))] = (path.read_bytes(), status.st_size, status.st_mode) if is_file else None
    return found


def outcome(operation, root):
    try:
        return operation(root)
    except OSError as error:
        return errno.errorcode[error.errno]


def test_the_mount_behaves_as_a_plain_folder(box, sh, mount):
    runs = itertools.count()

    class Folders(stateful.RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.name = f"run-{next(runs)}"
            self.plain, self.mounted = box.home / self.name, mount / "memories" / self.name
            self.both(lambda root: root.mkdir())

        def both(self, operation):
            assert outcome(operation, self.mounted) == outcome(operation, self.plain)

        @stateful.rule(path=PATHS, data=DATA, mode=st.sampled_from(["wb", "ab", "xb", "r+b"]), at=st.integers(0, 60))
        def write(self, path, data, mode, at):
            def operation(root):
                with open(root / path, mode) as file:
                    file.seek(at if mode == "r+b" else 0)
                    file.write(data)

            self.both(operation)

        @stateful.rule(path=PATHS, size=st.integers(0, 100))
        def truncate(self, path, size):
            self.both(lambda root: os.truncate(root / path, size))

        @stateful.rule(path=PATHS, operation=st.sampled_from([os.mkdir, os.mkdir, os.rmdir, os.unlink]))
        def change_name(self, path, operation):
            self.both(lambda root: operation(root / path))

        @stateful.rule(path=PATHS, mode=st.sampled_from([0o700, 0o755]))
        def chmod(self, path, mode):
            self.both(lambda root: os.chmod(root / path, mode))

        @stateful.rule(old=PATHS, new=PATHS)
        def rename(self, old, new):
            self.both(lambda root: os.rename(root / old, root / new))

        @stateful.rule(
            line=st.sampled_from(["echo text > {}", "echo more >> {}", "rm -r {}", "mkdir -p {}", "mv -T {} {}"]),
            first=PATHS,
            second=PATHS,
        )
        def another_door(self, line, first, second):
            line = line.format(first, second)
            expected = box.bash(line, cwd=self.plain, code=None).returncode
            assert sh.run(f"cd /memories/{self.name}; {line}").exit_code == expected

        @stateful.invariant()
        def they_hold_the_same(self):
            assert picture(self.mounted) == picture(self.plain)

    stateful.run_state_machine_as_test(
        Folders,
        settings=settings(
            max_examples=40,
            stateful_step_count=30,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
