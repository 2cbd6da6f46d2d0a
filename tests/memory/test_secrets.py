"""What counts as a secret, and that none is stored, whichever way it comes in."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from secret_forms import PLAIN, SECRETS, encoded, key_block

from dhee.memory.text import capture, secrets
from dhee.memory.text.secrets import MASK, mask, mask_output, names
from dhee.memory.text.secrets.restore import KEPT, restored

PASSWORD = "Zq8Lm2Vx7Rt4"


def stored_bytes(box):
    return b"".join(box.run("cat", file, stdin=b"").stdout for file in box.data.rglob("*") if file.is_file()).lower()


def hook(box, event, **fields):
    payload = {"session_id": "one", "cwd": str(box.home), "hook_event_name": event, **fields}
    box.run("dhee-hook", "claude-code", stdin=json.dumps(payload))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("postgres://app:s3cretpw@db/shop", "postgres://app:[masked]@db/shop"),
        ("export DB_PASSWORD=hunter22", "export DB_PASSWORD=[masked]"),
        ('"api_key": "abcd1234efgh"', '"api_key": "[masked]"'),
        ("Authorization: Bearer abcdef0123456789abcdef", "Authorization: Bearer [masked]"),
        ("AKIA" + "ABCD1234" * 2, "[masked]"),
        ("the password is tr0ub4dor", "the password is [masked]"),
        ("export DB_PASS=Sup3rS3cret", "export DB_PASS=[masked]"),
        ("curl -s -u admin:Hunter2pass localhost", "curl -s -u admin:[masked] localhost"),
        ("psql --password Sup3rS3cret1", "psql --password [masked]"),
        ("mysql -u root -pS3cr3tPass1 shop", "mysql -u root -p[masked] shop"),
        ("password: correcthorsebattery", "password: [masked]"),
        ("secret_key_base: 9f8e7d6c5b4a", "secret_key_base: [masked]"),
        ("-----BEGIN PRIVATE KEY-----\nMIIE\nab==\n-----END PRIVATE KEY-----\nnext", "[masked]\n\n\n\nnext"),
        ("The token is base64-encoded", None),
        ("token = oauth2_token", None),
        ("Unexpected token: EOF123x", None),
        ("API_KEY=$OPENAI_API_KEY", None),
        ("token = get_token(user2)", None),
        ("the password is required", None),
        ("pip install scikit-learn-intelex-for-tasks", None),
    ],
)
def test_what_counts_as_a_secret(text, masked):
    assert mask(text) == (masked or text)


@pytest.mark.parametrize("wrap", [str, json.dumps, lambda text: json.dumps({"input": json.dumps(text)})])
@pytest.mark.parametrize(("form", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_an_everyday_form_is_masked_once_and_keeps_its_lines(form, secret, wrap):
    text = wrap(form.replace("§", secret))

    masked = mask(text)

    assert secret[:5] not in masked and secret[-5:] not in masked
    assert mask(masked) == masked and masked.count("\n") == text.count("\n")


@pytest.mark.parametrize("text", PLAIN)
def test_text_that_only_looks_like_a_secret_is_kept(text):
    assert mask(text) == text and mask(json.dumps(text)) == json.dumps(text)


@pytest.mark.parametrize("word", [word for word in names.WORDS if word not in ("session", "sid")])
def test_each_word_of_a_name_is_also_a_cue(word):
    assert mask(f"{word}: {PASSWORD * 2}") == f"{word}: {MASK}"


def test_only_the_secret_goes_from_escaped_or_coloured_text():
    assert json.loads(mask(json.dumps({"env": f'A=1\nDB_PASS="{PASSWORD}"\nB=2'}))) == {
        "env": f'A=1\nDB_PASS="{MASK}"\nB=2'
    }
    assert mask(f"\x1b[1mtoken\x1b[0m: {PASSWORD}\x1b[0m ok") == f"\x1b[1mtoken\x1b[0m: {MASK}\x1b[0m ok"


@pytest.mark.parametrize("start", ["", "+", "-", "key.pem:7:", "key.pem-8-", "    9\t"])
def test_the_middle_of_a_key_is_masked_in_output_but_a_certificate_is_not(start):
    line = encoded(48)

    assert line not in mask_output(f"{start}{line}\n")
    assert line in mask_output(f"-----BEGIN CERTIFICATE-----\n{line}\n-----END CERTIFICATE-----\n")


PIECES = ["password", "API_KEY", "=", ": ", '"', "'", "\\", "\\n", "\n", " ", "\x1b[0m", "://", "@", "İ", "-p", "mysql"]


@given(st.lists(st.sampled_from([*PIECES, PASSWORD, key_block("PRIVATE")])).map("".join))
def test_any_text_can_be_masked_and_restored(text):
    spans = secrets.find(text)

    assert all(0 <= start < end <= len(text) for start, end in spans) and spans == sorted(spans)
    assert restored(mask(text).encode(), text.encode()).decode() == text


LINE = "DB_PASSWORD=§\n"
PROD, DEV = f"[prod]\nuser=app\n{LINE}", f"[dev]\nuser=app\n{LINE}".replace("§", MASK)
OTHER = LINE.replace("§", MASK)


def after_edit(own, edited):
    """In both texts, § stands where the user's password belongs."""
    return restored(edited.replace("§", MASK).encode(), own.replace("§", PASSWORD).encode()).decode()


@pytest.mark.parametrize(
    ("own", "edited"),
    [
        (PROD, DEV + PROD),
        (PROD, PROD + DEV),
        (f"prod\nuser=app\n{LINE}dev\nuser=app\n{OTHER}", f"prod\nuser=app\n{LINE}more\ndev\nuser=app\n{OTHER}"),
        (PROD + DEV, DEV + PROD),
        (PROD + DEV, PROD),
        (PROD, PROD.replace("[prod]", "[production]")),
        (PROD, PROD.replace("DB_", f"SMTP_PASSWORD={MASK}\nDB_")),
        (f"prod\nuser=app\n{LINE}", f"dev\nuser=app\n{OTHER}prod\nuser=app\n{LINE}"),
        ("mysql -p§ prod\n", f"mysql -p{MASK} dev\nmysql -p§ prod\n"),
        ("passwords:\n- §\n- §\n", "passwords:\n- §\n- §\nmore\n"),
        ("The colour is mauve\n", "The colour is mauve\nmore\n"),
    ],
)
def test_a_secret_goes_back_where_its_place_is_certain(own, edited):
    assert after_edit(own, edited.replace("mauve", MASK)) == edited.replace("§", PASSWORD)


@pytest.mark.parametrize(
    ("own", "edited"),
    [
        (LINE, LINE + LINE),
        (PROD, DEV + PROD.replace("app", "shop")),
        (f"dev\nuser=app\n{OTHER}prod\nuser=app\n{LINE}", f"prod\nuser=app\n{LINE}dev\nuser=app\n{OTHER}"),
        (LINE, f"[dev]\n{LINE}[prod]\n{LINE}"),
        (f"[prod]\n{LINE}", f"[dev]\n{LINE}"),
        (PROD, PROD.replace("DB_", "DATABASE_")),
        (PROD, DEV + PROD.replace("DB_", "PROD_")),
        (f"prod\n{LINE}", f"prod\nPROD_{LINE}dev\n{LINE}"),
        ("dbs:\n- password: §\n  env: prod\n", "dbs:\n- password: §\n  env: dev\n- password: §\n  env: prod\n"),
        ("The password is §\n", "The password was changed on Monday, now §\n"),
        ("mysql -p§ shop", "mycli2 -p§ shop"),
        ("- name: DB_PASSWORD\n  value: §\n", "- name: DB_LOGIN\n  value: §\n"),
        ("kind: Secret\na: 1\nb: 2\nc: 3\ndata:\n  url: §\n", "kind: ConfigMap\na: 1\nb: 2\nc: 3\ndata:\n  url: §\n"),
    ],
)
def test_otherwise_the_users_line_is_kept_below_and_stays_masked(own, edited):
    result = after_edit(own, edited)

    above, _, kept = result.partition(f"\n{KEPT}\n")
    assert above == edited.replace("§", MASK) and PASSWORD in kept and PASSWORD not in mask(result)
    for later in (edited + "\nmore\n", "first\n" + mask(result)):
        again = after_edit(result, later)
        assert again.count(KEPT) == again.partition(KEPT)[2].count(PASSWORD) == 1 and PASSWORD not in mask(again)


def test_secrets_that_are_recognised_only_together_are_kept_together():
    own = f"k-1-{encoded(48)}\nk-2-{encoded(16)}\nk:3:-----END PRIVATE KEY-----\n"
    edited = mask(own).replace("k-2-", "last: ")

    result = after_edit(own, edited)

    assert result.startswith(edited) and own in result and own[4:20] not in mask(result)


LINES = ["[prod]", "[dev]", "", "user=app", "DB_PASSWORD=§", "mysql -p§", "mycli2 -p§", "name: DB_PASSWORD", "value: §"]
TEXTS = st.lists(st.sampled_from(LINES)).map("\n".join)


@given(TEXTS, TEXTS)
def test_no_edit_uncovers_a_secret_or_loses_one_whose_mask_is_unaccounted_for(own, edited):
    own = "\n".join(line.replace("§", f"{PASSWORD}n{number}x") for number, line in enumerate(own.split("\n")))
    hidden = [own[start:end] for start, end in secrets.find(own)]

    result = after_edit(own, edited)

    assert not any(secret in mask(result) for secret in hidden)
    assert MASK not in result or all(secret in result for secret in hidden)


def test_a_tools_arguments_are_masked_though_they_are_kept_as_json(box):
    arguments = {
        "url": "https://example.com",
        "body": json.dumps({"password": PASSWORD}),
        "env": f"A=1\nTOKEN={PASSWORD}",
    }

    hook(box, "PostToolUse", tool_name="mcp__http__post", tool_input=arguments, tool_response="sent")
    hook(box, "Stop")

    assert "example.com" in box.shell()("cat /episodes/*/*") and PASSWORD.lower().encode() not in stored_bytes(box)


@pytest.mark.parametrize("words", [["remember"], ["propose"], ["checkpoint"], ["broadcast"], ["team", "add"]])
def test_a_writer_is_told_when_something_was_masked(box, words):
    box.dhee("link", app := box.repo())

    assert f"became {MASK}" in box.dhee(*words, f"Log in with PASSWORD={PASSWORD}", cwd=app).stderr
    assert box.dhee(*words, "The token is base64url encoded", cwd=app).stderr == ""


def test_a_program_is_told_too(box):
    assert box.python().remember(f"A_KEY={PASSWORD * 2} and B_TOKEN={PASSWORD}")["masked"] == 2


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("a <private>x</private> b <PRIVATE>\ny\n</PRIVATE>c", "a  b c"),
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a <private>never closed", "a "),
        ("What does `<private>` do?", "What does `<private>` do?"),
    ],
)
def test_what_counts_as_private(prompt, kept):
    assert capture.without_private(prompt) == kept


def test_what_is_private_in_a_prompt_is_not_captured(box):
    prompt = "Write to my landlord <private>about the quokka in flat 3</private> today"

    hook(box, "UserPromptSubmit", prompt=prompt)
    hook(box, "Stop", last_assistant_message="Written.")
    box.python().record({"task": prompt, "events": [{"role": "user", "text": prompt}]})

    assert box.shell()("grep -rl landlord /episodes /handoff/ | wc -l") == "3\n" and b"quokka" not in stored_bytes(box)


class TestWhatAnEarlierReleaseStored:
    @pytest.fixture
    def app(self, box, monkeypatch):
        """A store that was filled while masking knew no rule."""
        box.without_models()
        app = box.repo()
        sh = box.shell(repo=app)
        with monkeypatch.context() as patch:
            patch.setattr(secrets, "RULES", [])
            sh(f"remember 'DB_PASS={PASSWORD} opens staging'; checkpoint 'Use sshpass -p {PASSWORD} ssh'")
            sh(f"checkpoint 'Later work'; broadcast 'Café TOKEN={PASSWORD}'; broadcast 'Second message'")
            events = [{"role": "user", "text": f"password: {PASSWORD}"}]
            for more in ([], [{"tool": "bash", "input": "env", "output": f"API_KEY={PASSWORD}\n" + "x\n" * 9}]):
                box.python(repo=app).record({"id": "run", "events": events + more})
            sh(f"propose 'Log in with redis-cli -a {PASSWORD}'; snapshot before; sleep")
        box.dhee("backup", box.home / "copy.db")
        box.dhee("restore", box.home / "copy.db")
        (box.data / "history").write_text(f"+remember 'PASSWORD={PASSWORD}'\n")
        return app

    def finding(self, box, *flags):
        return next(c for c in box.json("doctor", *flags, code=None)["checks"] if c["check"] == "secrets")

    def test_is_found_and_then_masked_everywhere(self, box, app):
        found = self.finding(box)
        assert found["state"] == "problem" and PASSWORD.lower() not in found["detail"].lower()

        assert self.finding(box, "--fix")["state"] == "fixed"

        assert PASSWORD.lower().encode() not in stored_bytes(box)
        assert box.json("doctor")["ok"] and self.finding(box)["state"] == "ok"
        sh = box.shell(repo=app)
        assert sh("cat /snapshots/before/repo/memories/*") == f"DB_PASS={MASK} opens staging\n"
        assert [line.partition(": ")[2] for line in sh("cat /shared/inbox").splitlines()] == [
            f"Café TOKEN={MASK}",
            "Second message",
        ]
        assert f"sshpass -p {MASK} ssh" in sh("cat /handoff/recent/001*") and "opens staging" in sh("recall staging")

    def test_a_users_own_file_is_named_and_not_changed(self, box, app):
        sh = box.shell(repo=app)
        sh(f"echo 'PASSWORD={PASSWORD}' > /memories/own.md")

        self.finding(box, "--fix")

        assert sh("cat /memories/own.md") == f"PASSWORD={PASSWORD}\n"
        assert self.finding(box)["state"] == "note" and "/memories/own.md" in self.finding(box)["detail"]
