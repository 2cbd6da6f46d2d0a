"""The table of secrets.

A cue is a fixed string, such as "ghp_". A rule is tried only where one of its cues occurs, and its pattern describes
only what is around the cue. So ordinary text compiles no pattern, and the cues and patterns cannot disagree.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dhee.memory.text.secrets import names, places, private_keys
from dhee.memory.text.secrets.values import Span, is_made_up, is_password, is_random, is_stand_in, is_token

# Takes the text, and the start and end of a cue in it. Gives the secrets that belong to that cue.
Finder = Callable[[str, int, int], Iterable[Span]]

SHORTEST_TOKEN = 18


class Rule(NamedTuple):
    cues: tuple[str, ...]  # in lower case
    secrets_at: Finder
    is_token: bool = False  # The cue is inside the secret, and so in a word of at least SHORTEST_TOKEN characters.


def _token(cues: str, after: str, *, before: str = "", judge: Callable[[str], bool] = bool) -> Rule:
    """Make a rule for a secret that contains its cue, in exactly this case. `judge` gets what follows the cue."""
    spellings = cues.split()

    def secrets_at(text: str, start: int, end: int) -> Iterator[Span]:
        if text[start:end] in spellings and (before or not text[start - 1 : start].isalnum()):
            head = re.compile(rf"(?<![A-Za-z0-9]){before}\Z").search(text, max(0, start - 80), start)
            tail = re.compile(after, re.ASCII).match(text, end)
            if head and tail and judge(tail[0]):
                yield head.start(), tail.end()

    return Rule(tuple(dict.fromkeys(cues.lower().split())), secrets_at, is_token=True)


def _place(cues: str, after: str, judge: Callable[[str], bool] = is_password, *, before: str = "") -> Rule:
    """Make a rule for a secret near its cue. The secret is whichever group of `before` or `after` matched."""

    def secrets_at(text: str, start: int, end: int) -> Iterator[Span]:
        if text[start].isalpha() and text[start - 1 : start].isalpha():
            return
        tail = re.compile(after).match(text, end)
        head = tail and before and re.compile(rf"{before}\Z").search(text, max(0, start - 300), start)
        found = head if head and head.lastindex else tail
        if found and found.lastindex and (head or not before) and judge(found[found.lastindex]):
            yield found.span(found.lastindex)

    return Rule(tuple(cues.split(",")), secrets_at)


_WORD = r"""(?:'([^'\n]{1,500})'|"([^"\n]{1,500})"|(?!-)((?:[^\s'"`;|&]|[;|&](?=\w)){1,500}))"""  # of a shell
_GAP = r"""(?:\s|["']?, ?["'])"""  # between the words of a command line, or of a list of arguments
_LATER = r"(?:[^\n|;&]|\\\n){0,400}?"  # in the same command
_ARGUMENT = r"""(?:"[^"\n]{0,300}"|\{(?:[^{}]|\{[^{}]{0,99}\}){0,300}\}|\([^()]{0,99}\)|[^,(){}"\n]){1,100}+,\s{0,40}"""
_STRING = r"""["']([^"'\n]{1,500})["']"""
_USED = r"""(?i)\b(?:use|using|enter|paste|with) ["'`]?(?![a-z]+[_.][a-z])([^\s"'`]+)["'`]? """
_ECHOED = rf"\b(?:echo|printf)(?: -n)? {_WORD} ?\|{_LATER}"


def _flag(programs: str, flag: str) -> Rule:
    """Make a rule for a password that these programs take after a flag."""
    return _place(programs, rf"(?:\.exe)?(?={_GAP}){_LATER}{_GAP}(?:{flag.replace(' ', _GAP)}){_WORD}", _is_argument)


def _is_argument(value: str) -> bool:
    return is_password(value) and not re.fullmatch(r"[\d.:]+:\d+|flags?|options?|prompts?|argument", value)


def _is_chosen(value: str) -> bool:
    """For a place that also takes ordinary words, so that a password must have a digit or a symbol."""
    return is_made_up(value) and is_password(value)


def _is_issued(tail: str) -> bool:
    """Whether what follows a vendor's prefix is random, unlike the rest of npm_config_cache or sk-12-fix-the-cart."""
    return is_random(tail, 16) and not is_stand_in(tail.lstrip("/"))


def _is_credential(value: str) -> bool:
    return not is_stand_in(value) and (is_random(value) or (len(value) >= 16 and is_made_up(value)))


_PREFIXES = """
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat-
    GR1348941 ATATT ATCTT ATBB sgp_ npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ dckr_oat_ AKCp cmVmd bkua_ CCIPAT_
    sk- sk_ rk_live_ rk_test_ rk_prod_ whsec_ sq0atp- sq0csp- EAA shpat_ shpca_ shppa_ shpss_ FLWSECK duffel_ shippo_
    EZAK EZTK xai- gsk_ hf_ api_org_ nvapi- pplx- r8_ tvly- pcsk_ lsv2_ csk- ABSK bedrock-api-key-
    AIza ya29. GOCSPX- 1//0 LTAI dop_v1_ doo_v1_ dor_v1_ dapi dp.pt. dp.st. dp.sa. dp.ct. hvs. hvb. hvr. HRKU- fo1_
    fm1a_ fm1r_ fm2_ pscale_ sbp_ sb_secret_ nfp_ rnd_ vcp_ tskey- pul- pnu_ tk-us- sha256~ ops_ AGE-SECRET-KEY-
    xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- SG. xkeysib- re_ ntn_ secret_ lin_api_ figd_
    PMAK- NRAK- NRII- glc_ glsa_ eyJrIjoi sntrys_ sntryu_ dt0c01. squ_ sqp_ sqa_ phx_ pat-na1- pat-eu1- p8e- fio-u-
    ico- rdme_ s-s4t2 sm_aat_ sm_pat_ sm_sat_ ZXlK
"""

RULES = [
    # Tokens that say what they are
    _token(_PREFIXES, r"[\w+/-]{4,}(?:[.=~]{1,2}[\w+/-]{6,})*=*", judge=_is_issued),
    _token("AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    _token("A3T", r"[A-Z0-9]{17}\b"),
    _token("xoxb- xoxp- xoxa- xoxs- xapp-", r"\d[A-Za-z0-9-]{14,}"),  # Slack's are mostly digits.
    _token("eyJ", r"[\w-]{8,}\.(?:ey[\w-]{4,}\.[\w-]*|[\w-]*(?:\.[\w-]{8,}){3})"),  # JSON Web Tokens
    _token("SK", r"[0-9a-fA-F]{32}\b"),  # Twilio
    _token("4b1d", r"[A-Za-z0-9]{38}\b", judge=lambda tail: not tail.islower()),  # ClickHouse
    _token("s.", r"[A-Za-z0-9]{24}\b", judge=is_random),  # Vault
    _token("key-", r"[0-9a-f]{32}\b"),  # Mailgun
    _token("pat", r"[A-Za-z0-9]{14}\.[0-9a-f]{64}\b"),  # Airtable
    _token("pat. sat.", r"[\w-]{22}\.[A-Za-z0-9]{24}\.[A-Za-z0-9]{20}"),  # Harness
    _token("API-", r"[A-Z0-9]{26,}\b", judge=is_random),  # Octopus
    _token("A3-", r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}\b"),  # 1Password
    _token("v1.0-", r"[0-9a-f]{24}-[0-9a-f]{146}"),  # Cloudflare
    _token(":AA", r"[\w-]{32,}", before=r"(?:bot)?\d{8,10}"),  # Telegram
    _token("Q~", r"[\w~.-]{31,34}", before=r"[\w~.]{3}\d"),  # Microsoft Entra
    _token(".atlasv1.", r"[\w=-]{60,}", before=r"[A-Za-z0-9]{14}"),  # Terraform
    _token("_mmk", r"\b", before=r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}", judge=lambda _: True),  # MaxMind
    _token("-us", r"\d\d?\b", before=r"[0-9a-f]{32}"),  # Mailchimp
    # Private keys
    Rule(("private key",), private_keys.block_at),
    Rule(("private key",), private_keys.tail_at),
    Rule(("mii", "mig", "mhccaqee", "mc4caqaw", "b3blbnnzac1rzxk"), private_keys.body_at, is_token=True),
    Rule(("private-lines:",), private_keys.putty_body_at),
    # A whole key in base64 once more, as in a kubeconfig. The three spellings of PRIVATE tell it from a certificate.
    _token("LS0tLS1CRUdJTi", r"(?=.{0,30}(?:UFJJVkFU|BSSVZBVE|QUklWQVRF))[A-Za-z0-9+/]{46,}=*"),
    # Values with a name
    Rule(names.CUES, names.secrets_at),
    Rule(("cookie",), places.cookies_at),
    Rule(("kind",), places.kubernetes_data_at),
    Rule(("insert into ",), places.inserted_at),
    # URLs and headers
    _place("://", r"""[^\s/:@"']{0,100}:(?!\d+[/?])([^\s"']{1,200}?)@(?=[\w\[$.{-]+(?![^\s/"']*@))""", _is_argument),
    _place("://", r"([\w.~%-]{16,200})(?::(?:x-oauth-basic)?)?@", is_token),
    _place("@tcp(,@unix(", "", before=r"\w:([^\s:]{1,200})"),
    _place("hooks.slack.com/,hooks.zapier.com/,.webhook.office.com/", r"\w+/([\w/+@-]{16,})", is_token),
    _place("/api/webhooks/", r"\d+/([\w-]{16,})", is_token),
    _place(
        "authorization",
        r"""["'\]]{0,2} ?(?:[:=,]|=>) ?\[?["'`]?(?:[A-Za-z][\w-]{2,15} +)?([\w.~+/=:-]{8,})""",
        _is_credential,
    ),
    _place("bearer ", r" *([\w.~+/=|-]{12,})", _is_credential),
    _place("basic ", r"([A-Za-z0-9+/]{16,}=*)(?![\w-])", is_token),
    _place(":5432:", r"[\w*-]+:[\w*-]+:(\S+)"),  # .pgpass
    _place("\ttrue\t/,\tfalse\t/", r"\S*\t[A-Z]+\t\d+\t\S+\t(\S+)", _is_credential),  # a Netscape cookie jar
    # Commands
    _place(
        "curl ,wget ,http ",
        rf"""{_LATER}(?<![\w-])(?:-\w*u ?|--(?:proxy-)?user[ =]|-a |--auth )["']?[^\s:"']*:([^\s"']+)""",
    ),
    _place("curl ", rf"""{_LATER}(?<![\w-])-b ["']?[\w.-]+=([^\s;"']+)""", _is_credential),
    _flag("mysql,mysqldump,mysqladmin,mysqlimport,mysqlsh,mariadb,mariadb-dump,7z,7za,unrar,rar", "-p"),
    _flag("mongo,mongosh,mongodump,mongorestore,mongoexport,mongoimport,cqlsh,cypher-shell,twine", "-p "),
    _flag("docker login,podman login,registry login,oras login,az login,oc login,cf login", "-p ?"),
    _flag("redis-cli,valkey-cli", "-a "),
    _flag("sqlcmd,bcp,zip,unzip,mosquitto_pub,mosquitto_sub,ipmitool", "-P ?"),
    _flag("ldapsearch,ldapadd,ldapmodify,ldapwhoami,security add-generic-password", "-w "),
    _flag("ssh-keygen", "-[NP] "),
    _flag("openssl", "-k |-pass(?:in|out|word)? pass:"),
    _flag("gh secret set", "-b ?|--body |--body="),
    _place("sshpass", rf"{_GAP}-p{_GAP}?{_WORD}", _is_argument),
    _place("vault login ", rf"(?:-\S+ )*{_WORD}", lambda value: "=" not in value and _is_chosen(value)),
    _place("rabbitmqctl ", rf"(?:add_user|change_password|authenticate_user) \S+ {_WORD}"),
    _place("auth ", rf'(?<=AUTH )(?:\w+ )?{_WORD}(?![^\r\n"])', _is_chosen, before=r'(?m)(?:^|"|> |-cli .*)'),  # Redis
    _place("smbclient ", rf"{_LATER}-U ?[^\s%]+%{_WORD}"),
    _place("sqlplus ", rf"{_LATER}\w/([^\s@/]+)@"),
    _place("htpasswd ", rf"-\w*b\w* (?:\S+ )+?{_WORD}(?= *(?:$|[\n|;&>]))"),
    _place("--password-stdin,--with-token,sudo -s", "", before=_ECHOED),
    _place("chpasswd", "", before=r"""\becho ["']?[\w.-]+:([^\s"']+)["']? ?\| ?(?:sudo )?"""),
    # SQL and code
    _place("identified ", r"""(?i)(?:with \S+ )?by (?:'([^'\n]+)'|"([^"\n]+)")"""),
    _place("auth=(,auth = (,basicauth(,httpbasicauth(,.login(", rf"{_ARGUMENT}{_STRING}\)", _is_chosen),
    _place("getconnection(", rf"{_ARGUMENT}{_ARGUMENT}{_STRING}\)"),
    _place("jwt.sign(,jwt.verify(,jwt.encode(,jwt.decode(", _ARGUMENT + _STRING),
    # Prose
    _place("password is generated for ,password for '", r'\S{1,200}: ([^\s"]+)(?![^\r\n"])'),  # MySQL and git
    _place("as the ,as your ,as my ", r"(?:\w+ )?pass(?:word|phrase)\b", _is_chosen, before=_USED),
    _place("as the ,as your ,as my ", r"(?i)(?:\w+ )?(?:token|secret|api key)\b", _is_credential, before=_USED),
]
