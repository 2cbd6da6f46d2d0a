import pexpect
import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from support import BIN

from dhee.shell import repl


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("prom", ["promote"]),
        ("ls | hea", ["head"]),
        ("recall --u", ["--under"]),
        ("ls /learnings/c", ["/learnings/candidates/"]),
        ("cat /memories/two", [r"/memories/two\ words.md"]),
        ("cat '/memories/two w", [r"/memories/two\ words.md"]),
        ("cat /nowhere/at/all", []),
    ],
)
def test_verbs_flags_and_paths_complete(sh, typed, offered):
    sh("echo x > '/memories/two words.md'")

    found = repl.Completions(sh.shell).get_completions(Document(typed), CompleteEvent())

    assert [completion.text for completion in found] == offered


def test_a_half_typed_line_is_highlighted():
    kinds = [kind for kind, _ in repl.tokens("grep -r x | nope > 'open")]

    assert kinds == ["command", "flag", "word", "operator", "unknown", "redirect", "quoted"]


def test_a_session_at_a_terminal_and_its_history_in_the_next(box, sh):
    def session(*exchanges):
        env = box.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        with pexpect.spawn(str(BIN / "dhee"), ["shell"], env=env, encoding="utf-8", timeout=60) as terminal:
            terminal.expect_exact("dhee:/")
            for keys, awaited in exchanges:
                terminal.send(keys)
                terminal.expect_exact(awaited)
            terminal.sendline("exit")
            terminal.expect(pexpect.EOF)

    session(
        ("cd /memo\t", "ries/"),
        ("\r", "dhee:/memories"),
        ("cat > f <<END\rtyped text\rEND\r", "dhee:/memories"),
        ("wc -c /memories/f\r", "11 /memories/f"),
    )
    session(("\x1b[A", "exit"), ("\x1b[A", "/memories/f"), ("\r", "11 /memories/f"))

    assert sh("cat /memories/f") == "typed text\n"
