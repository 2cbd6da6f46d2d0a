"""Secrets that are known by the name before them. The name, the place and the value are judged together."""

import re
from collections.abc import Iterator
from functools import lru_cache

from dhee.memory.text.secrets import values
from dhee.memory.text.secrets.values import Span

# How much a name says. Anything can be a password, while most things that are called a key are no secret.
PASSWORD, CREDENTIAL, TOKEN, KEY = "password", "credential", "token", "key"

# The words that end the name of a secret. These are also the cues of the rule, so none can be missing there.
WORDS = {
    **dict.fromkeys(("password", "passwd", "passphrase", "passcode", "pass", "pwd", "pw", "psk"), PASSWORD),
    **dict.fromkeys(("passwort", "contraseña", "senha", "пароль", "密码", "密碼", "パスワード", "비밀번호"), PASSWORD),
    **dict.fromkeys(("secret", "token", "credential", "creds", "auth", "bearer", "密钥", "令牌"), TOKEN),
    **dict.fromkeys(("key", "salt", "pepper", "signature", "sig", "session", "sessid", "sid", "_pat", "dsn"), KEY),
}
CUES = tuple(word for word in WORDS if not any(other != word and other in word for other in WORDS))

_SHORT_FORMS = ("pass", "pwd", "pw")  # These have other meanings too.
_ANY_ENDING = ("password", "passwd", "passphrase", "secret", "token")  # These count in PGPASSWORD and authtoken.
# Before "secret", "token" or "key", these say that it opens something.
_OPENS = frozenset(
    """api access secret private auth client app jwt session cookie webhook signing encryption master admin account
    consumer shared refresh bot service license nextauth""".split()  # noqa: SIM905
)
# And these say that it does not.
_OPENS_NOTHING = frozenset(
    """public pub publishable site host cache primary foreign sort partition idempotency dedup object row index lookup
    routing translation gpg page pagination continuation next cancellation unexpected expected invalid
    hashed""".split()  # noqa: SIM905
)
# After the word, these name something about the secret.
_ABOUT_IT = frozenset(
    """id ids name names file path dir url uri endpoint ref arn type hash digest sha checksum fingerprint thumbprint
    version algorithm format field label pattern regex length size""".split()  # noqa: SIM905
)
# And these only say which one it is.
_WHICH_ONE = frozenset("prod production staging dev local old new value data base b plain confirmation".split())  # noqa: SIM905

# Where the value stands, from the place that says most to the one that says least.
_SETTING = "setting"  # a shell variable, a flag, a field of a URL, netrc or SQL: nothing but the value itself
_LITERAL = "literal"  # a string, which may also be a label or a message
_ASSIGNED = "assigned"  # unquoted, so it may be code
_LOOSE = "loose"  # after a mere space, as in prose
_LONGEST = 8000

# What can stand between a name and its value. The first that fits is taken. Compiling them all would take a hook 3 ms,
# so each is tried only if one of its marks follows the name closely.
_BETWEEN = (
    (
        "value default <string",
        r"""(?P<pair>["']?[\s,]{1,40}["']?(?:value|default)["']? ?[:=] ?"""
        r"""|</(?:key|name)>\s{0,40}<(?:string|value)>|["'] \{[^{}]{0,200}?\bdefault += )""",
    ),
    (">", r"""(?P<element>(?: [\w:]+="[^"]*")*>\s{0,40}(?:<!\[CDATA\[)?(?=[^<\n]{1,8000}\s{0,40}(?:</|\]\]>)))"""),
    ("| >", r"(?P<block>: *[|>][-+]?\r?\n[ \t+-]{1,40})"),
    ("' \" `", r"""(?P<typed>(?:\??: ?| )[\w&'\[\]|.<>?* ]{1,30}? = (?=\w?["'`])|\[\d*\] ?= ?)"""),
    ("== !=", r"""(?P<compared>["'\]]{0,2} ?[!=]==? ?(?=["']))"""),
    (
        "= : ： 是 为 は",
        r"""(?P<assigned>["'`*\]]{0,3}[ \t]{0,60}(?:=>|[:?]=|=(?!=)|:(?!:)|：|是|为|は)(?:\*\*(?= ))?[ \t]{0,60}"""
        r"""(?:\r?\n[ \t]{1,40}(?=["']))?(?:[A-Z][\w.]{1,30}\((?=["']))?)""",
    ),
    ("' \"", r"""(?P<argument>["']\)?(?:, ?| or | \|\| | \?\? |\.fill\()(?=["'])|\((?=["'][^"'\n]*["']\)))"""),
    (
        "",
        r"""(?P<loose>["'`*]{0,3}(?:(?: (?:for|of|on|to)(?: [^\s:]{1,40}){1,4}?)?"""
        r"""(?: (?:is|was)(?: now)?:?|:)| to| ?\|)?[ \t]{1,60})""",
    ),
)
_QUOTED = r"""(?:[rbufN@]|\*\*)?(?P<quote>["'`])(?:(?P=quote){2})?(?P<inside>(?! )[^\n]{0,8000}?)(?P=quote)(?!\w)"""
# An unquoted value ends where the next field of a URL, a connection string or a record begins.
_BARE = r"""["']?(?P<bare>(?:(?![&;,](?:[\w .\[\]-]{1,30}=(?!=|\s|$)|[\s&"']|$)|</|["'`](?!\w))[!-~]){1,8000})"""


def secrets_at(text: str, start: int, end: int) -> Iterator[Span]:
    """The value, if the cue between `start` and `end` is in the name of a secret."""
    name_start, name_end = start, end
    while name_start > max(0, start - 60) and _is_in_name(text[name_start - 1]):
        name_start -= 1
    while name_end < min(len(text), end + 40) and _is_in_name(text[name_end]):
        name_end += 1
    name = text[name_start:name_end]
    words = _words(name)
    if len(words) == 1 and text[name_start - 1 : name_start] == " ":  # as in "the API key"
        words = _words(text[max(0, name_start - 20) : name_start - 1].rpartition(" ")[2])[-1:] + words
    strength = _strength(tuple(words))
    between = strength and _between(text, name_end)
    if not (strength and between):
        return
    line_start = text.rfind("\n", max(0, name_start - 200), name_start) + 1 or max(0, name_start - 200)
    before = text[line_start:name_start]
    for (first, last), place in _readings(text, name, before, between):
        value = text[first:last]
        if value and _is_secret(value, strength, place, name, words):
            yield first, last
            return


def _between(text: str, start: int) -> re.Match[str] | None:
    near = text[start : start + 200]
    likely = (pattern for marks, pattern in _BETWEEN if not marks or any(mark in near for mark in marks.split()))
    return next(filter(None, (re.compile(pattern).match(text, start) for pattern in likely)), None)


def _is_in_name(letter: str) -> bool:
    return letter.isascii() and (letter.isalnum() or letter in "_-.")


def _words(name: str) -> list[str]:
    if not name.isascii():
        return [word for word in WORDS if word in name.lower()][-1:]
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


@lru_cache(maxsize=1024)
def _strength(name: tuple[str, ...]) -> str | None:
    """How much the name says, by its last telling word and those around it."""
    words = list(name)
    for position in reversed(range(len(words))):
        word, earlier, later = words[position], words[:position], words[position + 1 :]
        if word not in WORDS:
            ending = next((known for known in (*_ANY_ENDING, "key", "pass", "pwd") if word.endswith(known)), "")
            start = word.removesuffix(ending)
            if ending in _ANY_ENDING or (ending and start in (*_OPENS, "db", "ssh", "store", "require", "root")):
                word, earlier = ending, [*earlier, start]
            else:
                word = {"pat": "_pat", "phpsessid": "sessid"}.get(word, word.removesuffix("s"))
        if word not in WORDS:
            continue
        if word in ("session", "sessid", "sid") or later[-1:] == ["id"]:
            # Tools print the ids of their own sessions all day. Only a web framework's cookie is a credential.
            return KEY if word == "sessid" or earlier[-1:] == ["connect"] else None
        if _ABOUT_IT.intersection(later) or (_OPENS_NOTHING.intersection(earlier[-1:]) and WORDS[word] != PASSWORD):
            return None
        if set(later) - _WHICH_ONE or words[position].endswith(f"{word}s"):
            return KEY
        if word == "key" and earlier[-1:] in (["session"], ["cookie"]):
            return KEY
        return CREDENTIAL if word in ("secret", "token", "key") and _OPENS.intersection(earlier[-1:]) else WORDS[word]
    return None


def _readings(text: str, name: str, before: str, between: re.Match[str]) -> Iterator[tuple[Span, str]]:
    """Where the value may end, longest first, each with the kind of place that it then stands in."""
    how, start = between.lastgroup, between.end()
    line = text[start : start + _LONGEST].partition("\n")[0]
    if how in ("element", "block") or (how == "pair" and between[0].endswith(">")):
        value = line if how == "block" else re.split(r"<|\]\]>", line)[0]
        is_own = how != "element" or before.endswith(("<", ":"))
        yield (start, start + len(value.rstrip())), _LITERAL if is_own else _LOOSE
    elif quoted := re.compile(_QUOTED).match(text, start):
        yield quoted.span("inside"), _place_of_quoted(name, before, between, quoted["inside"])
    elif bare := re.compile(_BARE).match(text, start):
        is_entry = how in ("assigned", "pair") and re.fullmatch(r"[\s+-]*(?:export )?", before) and name != "PASS"
        plain_words = r"[a-z0-9]+(?: [a-z0-9]+){2,}\s*" + (r"|[a-z]{6,}\s*" if ":" in between[0] else "")
        if is_entry and re.fullmatch(plain_words, line):
            yield (start, start + len(line.rstrip())), _LITERAL
        first = bare.start("bare")
        yield (first, first + len(_trimmed(bare["bare"]))), _place_of_bare(name, before, between, line)


def _place_of_quoted(name: str, before: str, between: re.Match[str], value: str) -> str:
    """Two strings in a row are as often a list of names, and a quotation after a word is often only mentioned."""
    if between.lastgroup == "argument":
        is_given = name.isupper() or name.startswith(("set", "with")) or ".set" in name or before.endswith("#")
        return _LITERAL if is_given and not value.isupper() else _LOOSE
    if between.lastgroup == "loose":
        if name.isupper() or name.startswith("-") or before.endswith("with "):
            return _SETTING
        return _LITERAL if " is" in between[0] else _LOOSE
    return _SETTING if between[0] == "=" and (name.isupper() or name.startswith("-")) else _LITERAL


def _place_of_bare(name: str, before: str, between: re.Match[str], line: str) -> str:
    if between.lastgroup != "loose":
        is_field = before.endswith(("?", "&", ";", "=")) or name.startswith("-") or name.isupper()
        is_property = not before and not name.startswith(("self.", "this.")) and not re.search(r"[ ,(\[]", line)
        return _SETTING if between[0] == "=" and (is_field or is_property) else _ASSIGNED
    if not between[0].isspace():
        return _LOOSE
    above = between.string[max(0, between.start() - 200) : between.start()]
    is_netrc = re.search(r"\b(?:machine \S+|default)(?:\s+(?:login|account|port) \S+)*\s+password$", above)
    is_directive = re.fullmatch(r"\s*(?:ENV |setenv |set -g?x )", before) or name == "requirepass"
    if (is_netrc and "login" in above + line) or is_directive:
        return _SETTING
    return _ASSIGNED if name.startswith("-") and not line.startswith("-") else _LOOSE


def _trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the call around it."""
    opening = {")": "(", "]": "[", "}": "{", ">": "<"}
    while value and (
        value[-1] in ".,:;\\" or (value[-1] in opening and value.count(opening[value[-1]]) < value.count(value[-1]))
    ):
        value = value[:-1]
    return value


def _is_secret(value: str, strength: str, place: str, name: str, words: list[str]) -> bool:
    is_text = place in (_SETTING, _LITERAL)
    if len(value) < 4 or values.is_stand_in(value) or (not is_text and values.is_code(value)):
        return False
    if strength == PASSWORD and words[-1] in _SHORT_FORMS and (name.lower() == words[-1] or place == _LOOSE):
        if is_text:
            return values.is_made_up(value) or (place == _SETTING and name in ("Pwd", "pwd"))
        return name != "PASS" and values.is_random(value)  # Test runners print that before a test's name.
    if strength == PASSWORD or (strength == CREDENTIAL and is_text and len(value) >= 8 and not value.isdigit()):
        return not _only_repeats(value, words) and _is_password(value, place)
    if strength == KEY:
        is_bare = len(_words(name)) == 1 and not name.startswith("-")
        return values.is_random(value, 20 if is_bare else 16) and not (
            is_bare and (place == _LOOSE or values.is_uuid(value))
        )
    return values.is_random(value, 16 if place == _LOOSE else 8)


def _is_password(value: str, place: str) -> bool:
    if place in (_SETTING, _LITERAL):
        return values.is_password(value) and (place == _SETTING or not values.is_wording(value))
    is_phrase = place == _ASSIGNED and re.fullmatch(r"[a-z]{15,}|[A-Za-z]+(?:[-.][A-Za-z]+){2,}", value)
    return (bool(is_phrase) and not values.is_wording(value.replace("-", " "))) or values.is_made_up(value)


def _only_repeats(value: str, name: list[str]) -> bool:
    """Whether the value is one more name for the same thing, as in PASSWORD_FIELD = "new_password"."""
    if not re.fullmatch(r"[A-Za-z_. -]+[12]?", value):
        return False
    words = set(_words(value))
    return bool(words & WORDS.keys()) and len(words - set(name) - WORDS.keys()) <= 1
