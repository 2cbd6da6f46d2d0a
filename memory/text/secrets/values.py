"""Tests of a value by itself: whether it is random, a password, code or a placeholder."""

import re
from functools import cache
from itertools import pairwise

MASK = "[masked]"

Span = tuple[int, int]

# The letters that follow each letter in 95% of the pairs in the words of Python's standard library. Of all the pairs
# that chance can make, these are 42%.
_FOLLOWERS = """a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstuy d:adeilorstu e:abcdefgiklmnopqrstvwxy f:aefilorstu
    g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:eils l:adeilopstuy m:abdeilmopsu n:acdefgiklnopstuv
    o:abcdfgiklmnoprstuvw p:aefhiloprstuy q:u r:acdefgiklmnoprstuvy s:acefhiklmopstuy t:acdefhilmoprstuwy
    u:abcefgilmnoprst v:aei w:aehinors x:cefipt y:npst z:e"""
_SEPARATORS = "-_./: "
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

# Names of algorithms, encodings and types. Their digits would make them pass for passwords.
_TECHNICAL = (
    r"(?ai)argon2(?:id|i|d)?|[bs]crypt\d?|pbkdf2|(?:scram-|hmac-?)?(?:sha|md|crc|blake)-?\d+[bs]?|base-?\d\d(?:url)?"
    r"|utf-?\d+(?:mb4)?|aes-?\d+|rsa-?\d+|[hrep]s\d{3}|(?:ed|x|curve)25519|secp\d+\w1|x\.?509|pkcs#?\d+|oauth-?\d"
    r"|u?int\d+|[uif](?:8|16|32|64)\b|n?varchar2?|uuid-?v?\d|tls-?v?[\d.]+|ipv[46]|i18n|k8s|2fa|auth0|1password|v\d+\b"
)
_PLACEHOLDER = (
    r"x{4}|\*{3}|•|your|ваш|你的|redacted|placeholder|change[-_ ]?(?:me|it|this)|replace[-_ ]?me|[-_ ]here$"
    r"|^(?:test|fake|dummy|mock|example|sample|some|my)[-_ ]?(?:[a-z]+[-_ ])?(?:pass(?:word)?|secret|token|key)$"
)
_REFERENCE = (
    r"\$\(|\$?\{\{|[$#%]\{|<%|<[\w |｜▁/-]+>$|\{[\w.:\[\]'\"!]*\}$|%(?:\(\w+\))?s$|%\w+%$|\[[\w -]+\]$|\([a-z -]+\)$"
    r"|[a-z][a-z0-9+]*://|arn:|(?:vault|env|file|ssm|sha\d+):|sha\d+-|ENC[\[(]|!\w+ "
    r"|(?:id|type|src|source|env)=[^=]|m(?:in|ax):\d+$|(?:\d+:)?[\w-]+:[x*!]:\d+:\d+"  # options; a line of /etc/passwd
)
# Values from documentation and local test set-ups. They protect nothing, and a note would be useless without them.
_STOCK = frozenset(
    """password passwd pass pwd secret token key admin root user guest test testing example postgres mysql redis foo bar
    true false none null nil undefined empty blank yes string text required optional hashed hidden unknown default
    include omit plaintext encrypted number boolean object enabled disabled""".split()  # noqa: SIM905
)
_MESSAGE_WORDS = frozenset(
    """a an the is are was be been not no must should can cannot will may to of for in on with or if this that it you
    please enter invalid incorrect wrong required optional missing too least characters string str used new
    confirm""".split()  # noqa: SIM905
)


@cache
def _usual_pairs() -> frozenset[str]:
    return frozenset(row[0] + follower for row in _FOLLOWERS.split() for follower in row[2:])


def _oddity(first: str, second: str) -> float:
    """How far these two characters are from what words and numbers are made of, from 0 to 1."""
    if first in _SEPARATORS or second in _SEPARATORS or (first.isdigit() and second.isdigit()):
        return 0.0
    if first.islower() and second.isupper():
        return 0.7  # A name in camel case has some of these too.
    return 0.0 if (first + second).lower() in _usual_pairs() else 1.0


def is_random(value: str, shortest: int = 8) -> bool:
    """Whether the value looks generated. Random letters and digits score about 0.7, and names in code under 0.25."""
    value = re.sub(r"[^\0-\x7f]", "-", value[:200])  # The letter pairs are those of English.
    if len(value) < shortest or " " in value:
        return False
    if is_uuid(value) or (re.search(r"[0-9a-fA-F]{20}", value) and not value.isdigit()):
        return True
    if value.isdigit():
        return len(value) >= 20
    if (
        re.fullmatch(r"(?:[a-z0-9]{1,7}[-_.])+[a-z0-9]{1,7}", value)
        and len(set(map(len, re.split("[-_.]", value)))) > 1
    ):
        return False  # Short pieces of uneven length make a name such as k8s-tls-v2.
    rest = re.sub(_TECHNICAL, "-", value) if len(value) < 40 else value
    oddity = sum(_oddity(*pair) for pair in pairwise(rest))
    return oddity >= max(3.5, (0.36 if len(value) < 24 else 0.3) * (len(value) - 1))


def is_uuid(value: str) -> bool:
    return len(value) == 36 and bool(re.fullmatch(_UUID, value))


def is_stand_in(value: str) -> bool:
    """Whether the value is a placeholder, or a reference to a secret that is kept elsewhere."""
    if value.lower() in _STOCK or len(set(value)) < 2 or MASK in value or re.match(_REFERENCE, value):
        return True
    if re.search(r"\(\?[:=!]|\[[^\]]*(?:a-z|A-Z|0-9)|\{[a-z_.]{3,}(?:![rs])?\}|[(<][a-z]{4,}[)>]", value):
        return True  # a pattern, or a template
    if re.fullmatch(r"\$(?:env:)?\w+(?:(?:\.|->)\w+)*|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+", value):
        return not is_random(value.lstrip("$"))
    if re.match(r"(?:~|\.{0,2}|\$\w+|[A-Z]:)[/\\]", value):
        return not (is_random(value, 20) and re.fullmatch(r"[A-Za-z0-9+/=]+", value))
    if "..." in value or "…" in value:
        return not is_random(value.rstrip(".…"), 12)
    found = re.search(_PLACEHOLDER, value.lower())
    return bool(found) and not is_random(re.sub(f"(?i){_PLACEHOLDER}", "", value), 16)


def is_code(value: str) -> bool:
    """Whether an unquoted value is an expression: a call, an index, an attribute or a variable."""
    name = r"[A-Za-z_]\w*"
    if re.match(r"""[(\[{]+["']""", value):
        return True
    found = re.match(rf"[@$&*!(\[{{]*+({name}(?:(?:\??\.|::|->){name})*+)!?([(\[<].*|[?!]?$)", value)
    if not found:
        return False
    path, rest = found.groups()
    if rest[:1] in ("(", "[", "<"):
        return bool(re.search(r"""[)\]>(]$|["']|[)\]]\.""", rest)) or not is_random(path + rest[1:], 10)
    is_compound = re.search(r"^[a-z_]\w*\??\.|::|->|^[a-z_][a-z0-9]*_[a-z]|^[a-z]{2,}[A-Z][a-z]{2}", path)
    return bool(is_compound) and not is_random(path)


def is_made_up(value: str) -> bool:
    """Whether the value has a digit or a symbol that is not part of a technical term or a measure."""
    rest = re.sub(_TECHNICAL, "", value)
    is_measure = not value.isdigit() and re.fullmatch(r"[-+<>=~]*[\d.,:/-]+(?:[-+]?[a-z]{1,10}|%)?", value)
    return len(value) >= 6 and not is_measure and bool(re.search(r"[0-9!@#$%^&*+?]", rest) or is_random(value))


def is_wording(value: str) -> bool:
    """Whether the value is a label ("Mot de passe"), a message ("must be 8 characters") or a validation rule."""
    words = re.findall(r"[^\W\d_]+", value.lower())
    if " " in value and (_MESSAGE_WORDS.intersection(words) or "password" in words):
        return True
    is_label = (value[0].isupper() and value[1:].islower()) or not value.isascii()
    return (is_label and bool(re.fullmatch(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*[.:?]?", value))) or bool(
        re.match(r"(?:required|nullable|sometimes)\|", value)
    )


def is_password(value: str) -> bool:
    """Judge a value in a place that takes only passwords, where even a plain word counts."""
    is_one_case = value[1:].islower() or value.isupper()  # This test saves compiling the pattern for most passwords.
    return len(value) >= 4 and not ((is_one_case and re.fullmatch(_TECHNICAL, value)) or is_stand_in(value))


def is_token(value: str, shortest: int = 16) -> bool:
    return is_random(value, shortest) and not is_stand_in(value)
