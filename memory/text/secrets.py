"""Masking secrets.

The patterns are our own because this runs in every tool hook, and the scanners on PyPI take longer to import than a
hook may take in all. Each has a literal cue, so ordinary text is passed without compiling any.
"""

import re

MASK = "[masked]"

_NAMES = ("password", "passwd", "secret", "token", "api_key", "api-key", "apikey", "access_key", "private_key")
_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|api[_-]?key|(?:access|private|secret|account)[_-]?key(?:_base)?)"

# (cues in lower case, pattern). The group, or else the whole match, is the secret.
_Rules = tuple[tuple[tuple[str, ...], str], ...]
_CERTAIN: _Rules = (
    (
        ("private key",),
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\n)++(?:[A-Za-z0-9+/=]++(?=\s|\\n|-|$)|[\w-]+: \S+))*+"
        r"(?:(?:\s|\\n)*-----END [A-Z ]*-----)?",
    ),
    (("akia", "asia"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})"),
    (("sk-",), r"\bsk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    (("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{10,}"),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})"),
    (("aiza", "ya29."), r"\b(?:AIza[\w-]{35}|ya29\.[\w-]{30,})"),
    (("glpat-", "nvapi-", "pypi-ag", "xai-"), r"\b(?:glpat-|nvapi-|pypi-Ag|xai-)(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,}"),
    (("npm_", "hf_", "gsk_", "dop_v1_", "shpat_"), r"\b(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}"),
    (("sg.",), r"\bSG\.[\w-]{20,}\.[\w-]{40,}"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}"),
)
# These find a place where a secret would stand. What stands there is masked unless it is plainly not one.
_LIKELY: _Rules = (
    (("://",), r"://[^\s/:@]{0,100}:([^\s/]{1,200})@"),
    (("curl ",), r"\bcurl\b.{0,300}? (?:-u|--user) ?[\"']?[^\s:]{1,100}:([^\s\"']{4,200})"),
    (("mysql", "mariadb"), r"\b(?:mysql|mariadb)\w*\b.{0,300}? -p([^\s]{4,200})"),
    (("--pass", "--token", "--secret", "--api-key"), rf"--{_NAME}(?:=| (?=\S*\d))[\"']?([^\s\"'-][^\s\"']{{5,500}})"),
    (("_pass=", "_pwd="), r"(?<!OLD)_(?:PASS|PWD)=[\"']?([^\s\"'`;&/][^\s\"'`;&]{5,500})"),
    (("password: ",), r"(?im)^\W*(?:\w+_)?password: ([a-z]{12,200})$"),
    (("bearer ",), r"(?i)\bbearer +(?=[\w.~+/=-]{0,200}\d)([\w.~+/=-]{16,})"),
    (("authorization",), r"(?i)authorization[\"']?\s?[:=]\s?[\"']?(?:basic|token) +([\w.+/=-]{8,})"),
    (
        (*_NAMES, "passphrase", "accountkey", "accesskey"),
        rf"(?i){_NAME}[\"']?[ \t]?[:=][ \t]?[\"']([^\s\"']{{6,500}})[\"']",
    ),
    (_NAMES, r"(?:PASSWORD|PASSWD|SECRET|TOKEN|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)=([^\s\"'`;&,()]{6,500})"),
    (
        (*_NAMES, "passphrase", "accountkey", "accesskey"),
        rf"(?i)(?<!expected )(?<!invalid ){_NAME}(?:[ \t]?[:=][ \t]?| is )(?=[^\s\"'`]{{0,200}}\d)(?=\d{{0,200}}[a-z])"
        r"([^\s\"'`;&,()\[\]]{7,500}+)(?![(\[])",
    ),
)
_PLACEHOLDER = r"(?i)^[$<{%\[(*]|\.\.\.|…|xxx|your|^(?:pass(?:word)?|secret|token|true|false|none|null)$|_here$|-here$"
# settings.db2_password, OPENAI_API_KEY, oauth2_token, base64-encoded
_CODE = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[A-Z]+(?:_[A-Z]+)+|[a-z]+\d{0,3}(?:[_-][a-z]+)+"
# A line of a key whose first line is not in view, as in a search or a part of a file.
_KEY_LINE = r"(?m)(?<![\w+/=])(?=[\w+/]{0,63}[a-z])(?=[\w+/]{0,63}[A-Z])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?\r?$"


def mask(text: str) -> str:
    lower = text.lower()
    for cues, pattern in _CERTAIN:
        if any(cue in lower for cue in cues):
            text = re.sub(pattern, _hide, text)
    for cues, pattern in _LIKELY:
        if any(cue in lower for cue in cues):
            text = re.sub(pattern, _hide_unless_harmless, text)
    return text


def mask_bytes(data: bytes) -> bytes:
    try:
        return mask(data.decode()).encode()
    except UnicodeDecodeError:
        return data


def unmasked(data: bytes, original: bytes) -> bytes:
    """`data`, with the secrets put back that `original` has in the lines that are otherwise the same."""
    if mask_bytes(original) == data:
        return original
    real: dict[bytes, list[bytes]] = {}
    for masked, line in zip(mask_bytes(original).split(b"\n"), original.split(b"\n"), strict=False):
        real.setdefault(masked, []).append(line)
    return b"\n".join(
        real[line].pop(0) if MASK.encode() in line and real.get(line) else line for line in data.split(b"\n")
    )


def mask_output(text: str) -> str:
    """For what a tool printed, which may be any slice of a file."""
    lines = mask(text).split("\n")
    ends = ((line, line.rstrip("\r")[-64:]) for line in lines)
    return "\n".join(re.sub(_KEY_LINE, MASK, line) if len(end) == 64 and " " not in end else line for line, end in ends)


def _hide(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    # A key's lines stay lines, so that line numbers still hold.
    hidden = MASK + "\n" * match.string.count("\n", start, end)
    return match.string[match.start() : start] + hidden + match.string[end : match.end()]


def _hide_unless_harmless(match: re.Match[str]) -> str:
    harmless = re.search(_PLACEHOLDER, match[1]) or re.fullmatch(_CODE, match[1])
    return match[0] if harmless else _hide(match)
