"""Text to the words that the keyword index holds. SQLite then folds case and accents, and stems."""

import re
from collections.abc import Callable

import apsw

from dhee.store.database import Database
from dhee.store.text import CJK

_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_CAMEL = r"\b(?=\w{0,78}?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))\w{3,80}\b"

# A pair of CJK characters that is all kana, or that straddles a particle or a pronoun, is grammar and not a word.
_GRAMMAR = "^[\u3040-\u309f]+$|[をはがのにでとへも的了吧吗呢啊我你他她这那是在把和就都也很请帮]"

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could d
    did didn do does doesn doing don each for from had has have having he her here hers him his how i if in into
    is isn it its just ll m me more most my myself no nor not of on once only or other our ours out over own
    please re s same she should so some such t than that the their them then there these they this those through
    to too until up us ve very was wasn we were what when where which while who whom why will with won would you
    your yours""".split()  # noqa: SIM905
)


def indexed(text: str) -> str:
    """`text` with each camelCase word also in its parts, and each run of CJK as pairs and single characters."""
    return _spread(text, lambda run: [*_pairs(run), *run] if len(run) > 1 else [run])


def words(text: str) -> list[str]:
    """The distinct words of `text` in lower case, in their order."""
    return list(dict.fromkeys(re.findall(r"[^\W_]+", _spread(text, _pairs).lower())))


def content_words(text: str) -> list[str]:
    return [
        word for word in words(text) if word not in STOP_WORDS and (word.isascii() or not re.search(_GRAMMAR, word))
    ]


def stems(db: Database, text: str) -> list[str]:
    """The words of `text` as the index itself folds and stems them."""
    tokenizer = db.connection.fts5_tokenizer("porter", ["unicode61", "remove_diacritics", "2"])
    found = tokenizer(text.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False)
    return list(map(str, found))


def is_latin(text: str) -> bool:
    """Whether over four fifths of the letters are Latin, so that an English model can be expected to read it."""
    if text.isascii():
        return True
    letters = [letter for letter in text if letter.isalpha()]
    return 5 * sum(letter > "\u024f" for letter in letters) < len(letters)


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(max(1, len(run) - 1))]


def _spread(text: str, split_run: Callable[[str], list[str]]) -> str:
    if not text.isascii():
        text = re.sub(f"[{CJK}]+", lambda run: f" {' '.join(split_run(run[0]))} ", text)
    return re.sub(_CAMEL, lambda word: f"{word[0]} {re.sub(_HUMP, ' ', word[0])}", text)


_SMALL_TALK = frozenset(
    """ok okay k kk yes yeah yep yup nope sure right alright fine good great nice cool perfect awesome excellent
    lovely wonderful brilliant amazing thanks thank thx ty ta cheers appreciate appreciated sorry hi hello hey bye
    go going ahead proceed continue carry keep next got get looks look sounds seems makes sense lgtm done one lot much
    well let lets now hmm oh ah wait never mind agreed agree correct exactly work works worked job stuff try way
    think like want need know ready morning afternoon evening night say finish option first second""".split()  # noqa: SIM905
)
_CJK_SMALL_TALK = (
    "谢谢|多谢|辛苦|好的|继续|可以|没问题|没什么问题|明白|收到|嗯|行"
    "|ありがとう|了解|承知|続け|進め|お願い|助かり|大丈夫"
)


def is_small_talk(text: str) -> bool:
    words = content_words(text if text.isascii() else re.sub(_CJK_SMALL_TALK, " ", text))
    return all(word in _SMALL_TALK for word in words)
