"""The mount and the shell against the native disk and a do-nothing pyfuse3 filesystem, on documents of 1 KB."""

import argparse
import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
from harness import DHEE, PASS, compare, engine, fill_vectors, race, run, sentences, temporary_home

from dhee.integrations.access import Access
from dhee.integrations.daemon import client
from dhee.memory.core import files

WORD = "quokka"  # in one document of a thousand
IDLE_SECONDS = 10


def fill(access: Access, native: Path, count: int) -> None:
    text, memory = sentences(), access.memory()
    for start in range(0, count, 1000):
        folder = f"{start // 1000:03}"
        (native / folder).mkdir(parents=True)
        with memory.change("write", durable=False):
            for number in range(start, min(count, start + 1000)):
                paragraphs = (" ".join(itertools.islice(text, 6)) for _ in range(4))
                data = (f"# Note {number} {WORD * (number == start)}\n\n" + "\n\n".join(paragraphs))[:1023] + "\n"
                (native / folder / f"{number}.md").write_text(data)
                files.save(memory, f"/memories/{folder}/{number}.md", data.encode())
    real = engine(access).embed(list(itertools.islice(text, 500)))
    fill_vectors(access.db, [vector.tobytes() for vector in real])
    access.db.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    count = parser.parse_args().documents
    with temporary_home() as home:
        access, native, null, mount = Access("cli"), home / "native", home / "null", home / "dhee/memories"
        fill(access, native, count)
        os.sync()
        print(f"{count:,} documents")

        grep = ["grep", "-r", WORD]
        times = race({"native": [*grep, native], "shell": [DHEE, "shell", f"grep -r {WORD} /"]}, 9)
        compare("dhee shell grep -r", times["shell"], times["native"], "native")
        times = race({"pass": PASS, "ls": [DHEE, "shell", "ls /learnings"]}, 21)
        compare("dhee shell ls, no daemon", times["ls"], times["pass"], "P")

        run([DHEE, "mount"])
        run([DHEE, "index"])
        run([DHEE, "recall", "the value of an attribute"])
        times = race({"native": ["ls", "-l", native / "000"], "mount": ["ls", "-l", mount / "000"]}, 41)
        compare("ls -l on the mount", times["mount"], times["native"], "native")

        null.mkdir()
        rounds = 9 if count < 50_000 else 2
        argv = [sys.executable, str(Path(__file__).with_name("null_fs.py")), str(native), str(null)]
        with subprocess.Popen(argv, stdout=subprocess.PIPE) as floor:
            try:
                assert floor.stdout and floor.stdout.readline()
                assert len({run([*grep, "-h", folder / "000"]) for folder in (native, null, mount)}) == 1
                times = race({"native": [*grep, native], "null": [*grep, null], "mount": [*grep, mount]}, rounds)
            finally:
                run(["fusermount3", "-uz", null])
        compare("grep -r on the mount", times["mount"], times["null"], "the do-nothing filesystem")
        compare("grep -r on the mount", times["mount"], times["native"], "native")

        daemon = psutil.Process(client.ask(access.home, "status")["pid"])
        print(f"the idle daemon uses {daemon.cpu_percent(IDLE_SECONDS):.1f}% of a core")

        status = Path(f"/proc/{daemon.pid}/status").read_text()
        now, peak = (int(re.findall(rf"{field}:\s+(\d+)", status)[0]) * 1024 / 1e6 for field in ("VmRSS", "VmHWM"))
        print(f"the daemon's memory after all that, models loaded: {now:.0f} MB (at its peak {peak:.0f} MB)")


if __name__ == "__main__":
    main()
