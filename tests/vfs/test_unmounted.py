"""The mount's inodes and open files, on a real store and with no kernel."""

import errno
import os
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dhee.integrations.access import Access
from dhee.memory.core import places
from dhee.shell.interpreter import run_control_line
from dhee.store.errors import DheeError
from dhee.vfs.fuse.cached_tree import CachedTree
from dhee.vfs.fuse.folders import Folders
from dhee.vfs.fuse.inodes import ROOT, Errno
from dhee.vfs.fuse.open_files import OpenFiles
from dhee.vfs.fuse.state_lock import WouldWait

PID = 1234


class Kernel:
    """Makes the requests that a kernel would. As the adapter does, it attempts each before it lets it wait."""

    def __init__(self, access):
        self.invalidated = []
        self.waits = 0
        self.cache = CachedTree(lambda _pid: access.memory(), run_control_line, self.invalidated.append)
        self.files = OpenFiles(self.cache)
        self.folders = Folders(self.cache, self.files)

    def __call__(self, operation, *arguments):
        try:
            return self.cache.lock.attempt(operation, *arguments)
        except WouldWait:
            self.waits += 1
        return self.cache.lock.run(operation, *arguments)

    def inode(self, path):
        number = ROOT
        for name in path.encode().split(b"/")[1:]:
            number = self(self.cache.lookup, number, name).number
        return number

    def place(self, path):
        folder, _, name = path.rpartition("/")
        return self.inode(folder), name.encode()

    def stat(self, path):
        return self(self.cache.stat, self.inode(path))

    def open(self, path, flags=os.O_RDONLY):
        return self(self.files.open, self.inode(path), flags, PID).handle

    def create(self, path, mode=0o644, flags=os.O_WRONLY):
        return self(self.files.create, *self.place(path), mode, flags, PID)[0].handle

    def read(self, handle):
        return self(self.files.read, handle, 0, 1 << 20)

    def write(self, handle, data, offset=0):
        self(self.files.write, handle, offset, data)

    def close(self, handle):
        try:
            self(self.files.flush, handle)
        finally:
            self(self.files.release, handle)

    def cat(self, path):
        handle = self.open(path)
        data = self.read(handle)
        self.close(handle)
        return data

    def ls(self, path):
        handle, names = self(self.folders.open, self.inode(path)), []
        self(self.folders.read, handle, 2, lambda name, *_: names.append(name.decode()) or True)
        self(self.folders.release, handle)
        return names

    def rename(self, source, target):
        self(self.folders.rename, *self.place(source), *self.place(target), True, PID)

    def remove(self, path):
        self(self.folders.remove, *self.place(path), PID)

    def catch_up(self):
        """Returns the names that are gone."""
        return [name for _, name in iter(lambda: self(self.cache.next_lost_name), None)]


@pytest.fixture
def kernel(box):
    access = Access("mount")
    yield Kernel(access)
    access.db.close()


def errno_of(call, *arguments):
    with pytest.raises((Errno, DheeError)) as raised:
        call(*arguments)
    return raised.value.errno


def revisions(sh, path):
    return len(sh.run(f"why {path}").data["history"])


def test_only_the_adapter_imports_pyfuse3_or_trio():
    program = "import sys, dhee.vfs.fuse.folders; assert not {'pyfuse3', 'trio'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_save_by_rename_is_one_revision_of_the_same_note(sh, kernel):
    sh("echo old > /memories/f.md")
    before = sh.run("why /memories/f.md").data["facts"]["id"]
    reader = kernel.open("/memories/f.md")

    temporary = kernel.create("/memories/sedAb12Cd", 0o600, os.O_WRONLY | os.O_EXCL)
    kernel.write(temporary, b"new\n")
    kernel.close(temporary)
    number = kernel.inode("/memories/sedAb12Cd")
    kernel.rename("/memories/sedAb12Cd", "/memories/f.md")

    assert sh("ls -A /memories; cat /memories/f.md") == "f.md\nnew\n"
    assert sh.run("why /memories/f.md").data["facts"]["id"] == before and revisions(sh, "/memories/f.md") == 2
    assert kernel.inode("/memories/f.md") == number
    assert kernel.read(reader) == b"old\n"


def test_a_new_file_shows_on_the_mount_at_once_and_is_stored_at_close(sh, kernel):
    sh("mkdir /memories/a")
    handle = kernel.create("/memories/a/f.md")
    kernel.write(handle, b"text\n")

    assert kernel.ls("/memories/a") == ["f.md"] and kernel.cat("/memories/a/f.md") == b"text\n"
    assert kernel(kernel.files.being_written) == ["/memories/a/f.md"] and sh("ls /memories/a") == ""
    assert errno_of(kernel.remove, "/memories/a") == errno.ENOTEMPTY

    kernel.close(handle)
    assert sh("cat /memories/a/f.md") == "text\n" and kernel(kernel.files.being_written) == []


def test_an_append_keeps_what_another_door_appended_meanwhile(sh, kernel):
    sh("echo one > /memories/log")
    handle = kernel.open("/memories/log", os.O_WRONLY | os.O_APPEND)
    kernel.write(handle, b"three\n", offset=4)
    sh("echo two >> /memories/log")

    kernel.close(handle)

    assert sh("cat /memories/log") == "one\ntwo\nthree\n"


def test_a_redirection_is_stored_write_by_write_as_one_revision(sh, kernel):
    sh("echo old > /memories/f")
    handle = kernel.open("/memories/f", os.O_WRONLY | os.O_TRUNC)
    kernel(kernel.files.flush, handle)
    assert sh("cat /memories/f") == "old\n"

    kernel.write(handle, b"one\n")
    assert sh("cat /memories/f") == "one\n"
    kernel.write(handle, b"two\n", offset=4)
    kernel.close(handle)

    assert sh("cat /memories/f") == "one\ntwo\n" and revisions(sh, "/memories/f") == 2


def test_a_redirected_append_is_written_once(sh, kernel):
    sh("echo one > /memories/f")
    handle = kernel.open("/memories/f", os.O_WRONLY | os.O_APPEND)
    kernel(kernel.files.flush, handle)
    kernel.write(handle, b"x" * 4096)
    kernel.write(handle, b"two\n")
    kernel.close(handle)

    assert sh("cat /memories/f") == f"one\n{'x' * 4096}two\n"


def test_truncation_by_path_by_handle_and_by_open(sh, kernel):
    sh("echo abcdef > /memories/f")
    number = kernel.inode("/memories/f")

    assert kernel(kernel.files.set_attributes, number, None, 4, None, None, PID).entry.size == 4
    assert sh("cat /memories/f") == "abcd"

    handle = kernel.open("/memories/f", os.O_RDWR)
    kernel(kernel.files.set_attributes, number, handle, 2, 0o100600, None, PID)
    assert kernel.read(handle) == b"ab" and sh("cat /memories/f") == "abcd"
    kernel.close(handle)
    assert sh("cat /memories/f") == "ab" and stat.S_IMODE(kernel.stat("/memories/f").entry.mode) == 0o600

    kernel.close(kernel.open("/memories/f", os.O_WRONLY | os.O_TRUNC))
    assert sh("cat /memories/f") == ""


def test_a_refused_write_keeps_the_old_text_and_leaves_all_the_new_in_errors(box, sh, kernel):
    sh("echo old > /learnings/promoted/f.md")
    box.configure('gate = "review"')
    handle = kernel.open("/learnings/promoted/f.md", os.O_WRONLY | os.O_TRUNC)
    kernel(kernel.files.flush, handle)

    assert errno_of(kernel.write, handle, b"first\n") == errno.EACCES
    assert errno_of(kernel.write, handle, b"second\n", 6) == errno.EACCES
    assert errno_of(kernel.close, handle) == errno.EACCES

    assert kernel.cat("/learnings/promoted/f.md") == b"old\n"
    assert b"    first\n    second\n" in kernel.cat("/errors")


def test_a_redirection_that_grows_too_large_puts_the_old_text_back(sh, kernel):
    sh("echo old > /memories/f")
    handle = kernel.open("/memories/f", os.O_WRONLY | os.O_TRUNC)
    kernel(kernel.files.flush, handle)
    kernel.write(handle, b"new\n")

    assert errno_of(kernel.write, handle, b"x", places.LARGEST_FILE) == errno.EFBIG
    assert errno_of(kernel.close, handle) == errno.EFBIG
    assert sh("cat /memories/f") == "old\n"


def test_creating_a_file_that_another_door_has_just_made_overwrites_nothing(sh, kernel):
    sh("echo theirs > /memories/f")

    assert errno_of(kernel.create, "/memories/f") == errno.ESTALE
    assert errno_of(kernel.create, "/memories/f", 0o644, os.O_WRONLY | os.O_EXCL) == errno.EEXIST
    assert sh("cat /memories/f") == "theirs\n"


def test_a_removed_file_can_be_used_until_it_is_closed_and_is_not_stored_again(sh, kernel):
    sh("echo kept > /memories/f")
    handle = kernel.open("/memories/f", os.O_RDWR)
    kernel.remove("/memories/f")

    kernel.write(handle, b"K")
    assert kernel.read(handle) == b"Kept\n"
    kernel.close(handle)
    assert sh("ls /memories") == ""


def test_removals_by_one_process_are_one_step_to_undo(sh, kernel):
    sh("mkdir /memories/a; echo 1 > /memories/a/f; echo 2 > /memories/a/g")
    for path in ("/memories/a/f", "/memories/a/g", "/memories/a"):
        kernel.remove(path)

    assert sh("undo /memories/a > /dev/null; ls /memories/a") == "f\ng\n"


def test_ctl_runs_each_line_once_however_it_is_cut(sh, kernel):
    handle = kernel.open("/ctl", os.O_WRONLY | os.O_TRUNC)
    kernel.write(handle, b"remember one\nremem")
    kernel.write(handle, b"ber two")
    assert sh("ls /memories") == "one.md\n"

    kernel.close(handle)
    assert sh("ls /memories") == "one.md\ntwo.md\n"


def test_a_forgotten_inode_is_dropped_unless_something_in_it_is_in_use(sh, kernel):
    sh("mkdir /memories/a; echo x > /memories/a/f")
    folder = kernel.inode("/memories/a")
    file = kernel(kernel.cache.lookup, folder, b"f").number
    inodes = kernel.cache.inodes

    kernel(inodes.forget, folder, 1)
    assert inodes[file].path == "/memories/a/f"
    kernel(inodes.forget, file, 1)
    assert file not in inodes

    assert kernel.inode("/memories/a/f") != file and kernel.cat("/memories/a/f") == b"x\n"


def test_another_doors_write_invalidates_attributes_and_pages(sh, kernel):
    sh("echo old > /memories/f; echo same > /memories/g")
    kernel.catch_up()
    assert kernel.cat("/memories/f") + kernel.cat("/memories/g") == b"old\nsame\n"
    changed, same = kernel.stat("/memories/f"), kernel.stat("/memories/g")
    kernel.invalidated.clear()

    sh("echo longer > /memories/f")
    kernel.catch_up()

    assert changed.number in kernel.invalidated and same.number not in kernel.invalidated
    assert not changed.is_current and same.is_current
    assert not kernel(kernel.files.open, changed.number, os.O_RDONLY, PID).keep_pages
    assert kernel(kernel.files.open, same.number, os.O_RDONLY, PID).keep_pages
    assert kernel.cat("/memories/f") == b"longer\n"


def test_a_folder_in_a_files_place_gets_a_new_inode(sh, kernel):
    sh("echo x > /memories/f")
    file = kernel.inode("/memories/f")

    sh("rm /memories/f; mkdir /memories/f")

    assert kernel.catch_up() == [b"f"]
    assert errno_of(kernel, kernel.cache.stat, file) == errno.ESTALE
    assert kernel.inode("/memories/f") != file and kernel.stat("/memories/f").entry.is_dir


def test_a_listed_folder_is_read_without_waiting(sh, kernel):
    sh("mkdir /memories/a; echo x > /memories/a/f")
    kernel.ls("/memories/a")
    kernel.waits = 0

    assert kernel.ls("/memories/a") == ["f"] and kernel.cat("/memories/a/f") == b"x\n"
    assert errno_of(kernel.inode, "/memories/a/.gitignore") == errno.ENOENT
    assert kernel.waits == 0


def test_a_route_answers_for_a_name_that_its_folder_does_not_list(kernel):
    assert kernel.ls("/why") == []

    assert kernel.stat("/why/memories").entry.is_dir
    assert not kernel.stat("/errors").is_current


def test_a_write_that_waits_for_the_store_holds_up_no_reader_and_loses_no_later_write(sh, kernel):
    sh("echo readable > /memories/a; echo one > /memories/log")
    handle = kernel.open("/memories/log", os.O_WRONLY | os.O_APPEND)
    kernel.write(handle, b"two\n")

    with ThreadPoolExecutor(1) as pool:
        with sh.access.db.transaction():
            flush = pool.submit(kernel, kernel.files.flush, handle)
            time.sleep(0.3)
            assert kernel.cat("/memories/a") == b"readable\n" and not flush.done()
            kernel.write(handle, b"three\n")
        flush.result()
    kernel.close(handle)

    assert sh("cat /memories/log") == "one\ntwo\nthree\n"
