"""Secrets that are known by the name before them. The name, the place and the value are judged together."""

import re
from collections.abc import Iterator
from functools import lru_cache

from dhee.memory.text.secrets import values
from dhee.memory.text.secrets.values import Span

# How strongly a name suggests a secret. Any value can be a password, while most things called a key are no secret.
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
# Before "secret", "token" or "key", these words mean that it grants access.
_OPENS = frozenset(
    """api access secret private auth client app jwt session cookie webhook signing encryption master admin account
    consumer shared refresh bot service license nextauth""".split()  # noqa: SIM905
)
# These words mean that it does not.
_OPENS_NOTHING = frozenset(
    """public pub publishable site host cache primary foreign sort partition idempotency dedup object row index lookup
    routing translation gpg page pagination continuation next cancellation unexpected expected invalid
    hashed""".split()  # noqa: SIM905
)
# After the secret's word, these mean that the value only describes the secret, as in PASSWORD_FILE.
_ABOUT_IT = frozenset(
    """id ids name names file path dir url uri endpoint ref arn type hash digest sha checksum fingerprint thumbprint
    version algorithm format field label pattern regex length size""".split()  # noqa: SIM905
)
# These only say which secret it is, as in PASSWORD_PROD.
_WHICH_ONE = frozenset("prod production staging dev local old new value data base b plain confirmation".split())  # noqa: SIM905

# The kinds of place that a value can be in, from the most likely to hold a secret to the least.
_SETTING = "setting"  # a shell variable, a flag, a field of a URL, netrc or SQL: nothing but the value itself
_LITERAL = "literal"  # a string, which may also be a label or a message
_ASSIGNED = "assigned"  # unquoted, so it may be code
_LOOSE = "loose"  # after a mere space, as in prose
_LONGEST = 8000
_IN_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

# A constructor around a string, as in Some(String::from("...")). Other calls, such as getenv, take a name instead.
_CALL = r"""(?:(?:(?:new )?[A-Z][\w.:]{1,30}\(|\[\]byte\(){1,3}(?=["']))?"""
# What can stand between a name and its value. The first that fits is taken. Compiling them all would take a hook 3 ms,
# so each is tried only if one of its marks follows the name closely.
_BETWEEN = (
    (
        "alue default <string",
        r"""(?P<pair>["']?(?:[\s,\\+-]{1,60}(?:"?[Tt]ype"?[:= ] ?"?\w+"?|overwrite)){0,2}[\s,\\+-]{1,60}"""
        r"""(?:["']?(?:(?:Parameter)?Value|value|default)["']? ?[:=] ?|(?<=--)value )"""
        r"""|</(?:key|name)>\s{0,40}<(?:string|value)>|["'] \{[^{}]{0,200}?\bdefault += )""",
    ),
    (">", r"""(?P<element>(?: [\w:]+="[^"]*")*>\s{0,40}(?:<!\[CDATA\[)?(?=[^<\n]{1,8000}\s{0,40}(?:</|\]\]>)))"""),
    ("| >", r"(?P<block>: *[|>][-+]?\r?\n[ \t+-]{1,40})"),
    ("' \" `", rf"""(?P<typed>(?:\??: ?| )[\w&'\[\]|.<>?* ]{{1,30}}? = {_CALL}(?=\w?["'`])|\[\d*\] ?= ?)"""),
    ("== !=", r"""(?P<compared>["'\]]{0,2} ?[!=]==? ?(?=["']))"""),
    (
        "= : ： 是 为 は",
        r"""(?P<assigned>(?: \d\d?(?=:))?["'`*\]]{0,3}[ \t]{0,60}(?:=>|[:?]=|=(?!=)|:(?!:)|：|是|为|は)"""
        rf"""(?:\*\*(?= ))?[ \t]{{0,60}}(?:\r?\n[ \t]{{1,40}}(?=["']))?{_CALL})""",
    ),
    ("|| ?? ?:", r"""(?P<fallback>["']?[)\]]?\s{1,40}(?:\|\||\?[?:]) (?=["']))"""),
    ("' \"", r"""(?P<argument>["']\)?(?:,\s{0,40}| or |\.fill\()(?=["'])|\((?=["'][^"'\n]*["']\)))"""),
    ("-", r"""(?P<item>["']?\r?\n[ \t+]{0,40}- )"""),
    (
        "",
        r"""(?P<loose>["'`*]{0,3}(?:(?: (?:for|of|on|to)(?: (?:[^\s:]|:(?=\S)){1,100}+){1,4}?)?"""
        r"""(?: (?:is|was)(?: now)?:?|:)| to| ?\|)?[ \t]{1,60})""",
    ),
)
_QUOTED = r"""(?:[rbufN@]|\*\*)?(?P<quote>["'`])(?:(?P=quote){2})?(?P<inside>(?! )[^\n]{0,8000}?)(?P=quote)(?!\w)"""
# An unquoted value ends where the next field of a URL, a connection string or a record begins.
_BARE = (
    r"""["']?(?P<bare>(?:(?![&;,](?:[\w .\[\]-]{1,30}=(?!=|\s|$)|[\s&"']|$)|</|["'`](?!\w))"""
    r"[^\s\0-\x1f“”‘’«»—…│，。、；（）「」]){1,8000})"
)
_LIST = (
    r"""["']?(?:: ?[\w\[\]]{1,30})? ?(?:[:=]|=>) ?"""
    r"""(?:[\[(](?P<inline>(?:\s{0,60}["'][^"'\n]{0,8000}["'],?){1,200})|(?:\r?\n *- .{0,8000}){1,200})"""
)
_INLINE_ITEM = r"""["']([^\s"']+)["'](?!:)"""
_BLOCK_ITEM = r"""(?m)^ *- ["']?([^\s"']+)["']?(?: #.*)?\r?$"""


def secrets_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Find the value or the list of values, if the cue between `start` and `end` is in the name of a secret."""
    head, tail = text[max(0, start - 60) : start], text[end : end + 40]
    name_start = start - len(head) + len(head.rstrip(_IN_NAME))
    name_end = end + len(tail) - len(tail.lstrip(_IN_NAME))
    name = text[name_start:name_end]
    words = words_of(name)
    if len(words) == 1 and text[name_start - 1 : name_start] == " ":  # as in "the API key"
        words = words_of(text[max(0, name_start - 20) : name_start - 1].rpartition(" ")[2])[-1:] + words
    if not _strength(words):
        return
    if re.match(r".{0,35}[:=>]\s*[\[(-]", text[name_end : name_end + 99]) and (
        items := re.compile(_LIST).match(text, name_end)
    ):
        place = _LITERAL if words[-1] == "passwords" else _ASSIGNED
        words = (*words[:-1], re.sub("(?<!s)s$", "", words[-1]))  # Each item is judged under the name's singular.
        found = re.compile(_INLINE_ITEM if items["inline"] else _BLOCK_ITEM).finditer(text, *items.span())
        yield from (item.span(1) for item in found if is_secret(item[1], name, words, place))
    elif (between := _between(text, name_end)) and (between.lastgroup != "item" or name.startswith("--")):
        before = text[max(0, name_start - 200) : name_start].rpartition("\n")[2]
        for (first, last), place in _readings(text, name, before, between):
            if is_secret(text[first:last][:300], name, words, place):  # The start of a long value decides.
                yield first, last
                return


def _between(text: str, start: int) -> re.Match[str] | None:
    near = text[start : start + 200]
    likely = (pattern for marks, pattern in _BETWEEN if not marks or any(mark in near for mark in marks.split()))
    return next(filter(None, (re.compile(pattern).match(text, start) for pattern in likely)), None)


def words_of(name: str) -> tuple[str, ...]:
    if not name.isascii():
        return tuple(word for word in WORDS if word in name.lower())[-1:]
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


@lru_cache(maxsize=1024)
def _strength(words: tuple[str, ...]) -> str | None:
    """Rate a name by the last of its words that is in WORDS, and by the words around that one."""
    for position in reversed(range(len(words))):
        word, earlier, later = words[position], words[:position], words[position + 1 :]
        if word not in WORDS:
            ending = next((known for known in (*_ANY_ENDING, "key", "pass", "pwd") if word.endswith(known)), "")
            start = word.removesuffix(ending)
            if ending in _ANY_ENDING or (ending and start in (*_OPENS, "db", "ssh", "store", "require", "root")):
                word, earlier = ending, (*earlier, start)
            else:
                word = {"pat": "_pat", "phpsessid": "sessid"}.get(word, word.removesuffix("s"))
        if word not in WORDS:
            continue
        if word in ("session", "sessid", "sid") or later[-1:] == ("id",):
            # Tools print the ids of their own sessions all day. Only a web framework's cookie is a credential.
            return KEY if word == "sessid" or earlier[-1:] == ("connect",) else None
        if _ABOUT_IT.intersection(later) or (_OPENS_NOTHING.intersection(earlier[-1:]) and WORDS[word] != PASSWORD):
            return None
        is_lookup_key = word == "key" and earlier[-1:] in (("session",), ("cookie",))
        if is_lookup_key or set(later) - _WHICH_ONE or words[position].endswith(f"{word}s"):
            return KEY
        return CREDENTIAL if word in ("secret", "token", "key") and _OPENS.intersection(earlier[-1:]) else WORDS[word]
    return None


def _readings(text: str, name: str, before: str, between: re.Match[str]) -> Iterator[tuple[Span, str]]:
    """Give the spans that the value may have, longest first, each with its kind of place."""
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
        first, place = bare.start("bare"), _place_of_bare(name, before, between, line)
        # Chinese, Japanese and Korean prose goes on after a value with no space.
        is_whole = place == _SETTING or bare["bare"].isascii()
        value = bare["bare"] if is_whole else re.split(r"[^\0-\u2e7f]", bare["bare"])[0]
        yield (first, first + len(_trimmed(value))), place


def _place_of_quoted(name: str, before: str, between: re.Match[str], value: str) -> str:
    """Two strings in a row may be a list of names, and a quoted word in prose may be no value, so both count less."""
    if between.lastgroup in ("argument", "fallback"):
        is_given = re.search(r"^(?:set|with|--)|\.set|(?:^|\.)[^a-z]+$", name) or before.endswith("#")
        return _LITERAL if is_given and not (value.isupper() or value.startswith("--")) else _LOOSE
    if between.lastgroup == "loose":
        if name.isupper() or name.startswith("-") or before.endswith("with "):
            return _SETTING
        return _LITERAL if " is" in between[0] else _LOOSE
    return _SETTING if between[0] == "=" and (name.isupper() or name.startswith("-")) else _LITERAL


def _place_of_bare(name: str, before: str, between: re.Match[str], line: str) -> str:
    is_cli_value = between[0].endswith(("--value ", "ParameterValue="))
    if is_cli_value or (between.lastgroup in ("pair", "item") and re.fullmatch(r"[^\s,()\[\]-][^\s,()\[\]]*\s*", line)):
        return _ASSIGNED if values.is_code(line.strip()) else _LITERAL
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
    """Remove the punctuation that belongs to the sentence or the call around the value."""
    opening = {")": "(", "]": "[", "}": "{", ">": "<"}
    while value and (
        value[-1] in ".,:;\\" or (value[-1] in opening and value.count(opening[value[-1]]) < value.count(value[-1]))
    ):
        value = value[:-1]
    return value


def is_secret(value: str, name: str, words: tuple[str, ...], place: str = _LITERAL) -> bool:
    strength, is_text = _strength(words), place in (_SETTING, _LITERAL)
    if not strength or len(value) < 4 or values.is_stand_in(value) or (not is_text and values.is_code(value)):
        return False
    if strength == PASSWORD and words[-1] in _SHORT_FORMS and (name.lower() == words[-1] or place == _LOOSE):
        if is_text:
            return values.is_made_up(value) or (place == _SETTING and name in ("Pwd", "pwd"))
        return name != "PASS" and values.is_random(value)  # Test runners print that before a test's name.
    if strength == PASSWORD or (strength == CREDENTIAL and is_text and len(value) >= 8 and not value.isdigit()):
        return not _only_repeats(value, words) and _is_password(value, place)
    if strength == KEY:
        if re.fullmatch(r"[a-z_-]{3,}/[a-z0-9_./-]+|[\w./=-]+\.[a-z][a-z0-9]{1,3}", value):
            return False  # The key of a stored object is a path.
        is_bare = len(words_of(name)) == 1 and not name.startswith("-")
        return values.is_random(value, 20 if is_bare else 16) and not (
            is_bare and (place == _LOOSE or values.is_uuid(value))
        )
    return values.is_random(value, 16 if place == _LOOSE else 8)


def _is_password(value: str, place: str) -> bool:
    if place in (_SETTING, _LITERAL):
        return values.is_password(value) and (place == _SETTING or not values.is_wording(value))
    is_phrase = place == _ASSIGNED and re.fullmatch(r"[a-z]{15,}|[A-Za-z]+(?:[-.][A-Za-z]+){2,}", value)
    return (bool(is_phrase) and not values.is_wording(value.replace("-", " "))) or values.is_made_up(value)


def _only_repeats(value: str, name: tuple[str, ...]) -> bool:
    """Whether the value is one more name for the same thing, as in PASSWORD_FIELD = "new_password"."""
    if not re.fullmatch(r"[A-Za-z_. -]+[12]?", value):
        return False
    words = set(words_of(value))
    return bool(words & WORDS.keys()) and len(words - set(name) - WORDS.keys()) <= 1
