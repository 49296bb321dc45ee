"""Text that is not what it seems: special tokens, styled letters, mixed scripts and stacked marks."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import groupby

import numpy as np
import regex

from tokviz.text import Mask, listed, runs
from tokviz.unicode.characters import code, spelled_out
from tokviz.unicode.confusables import twin
from tokviz.unicode.findings.finding import Finding, Oddity
from tokviz.unicode.findings.hidden import FLAG_TAGS, revealed
from tokviz.unicode.forms import changes, normalize
from tokviz.unicode.scan import Scan, pattern, runs_holding

# The spellings of widely used models, which are reported whichever tokenizers are chosen.
_WELL_KNOWN = pattern(
    r"<\|[\w:.-]+\|>|<｜[\w▁]+｜>|<(?:start|end)_of_turn>|\[(?:/?INST|CLS|SEP|MASK|UNK|PAD)\]"
)
_BRACKETED = r"<[^<>\s]{1,80}+>|\[[^\[\]<\s]{1,80}+\]"
_FLAG = pattern(FLAG_TAGS)
_EMOJI_FLAGS = ("gbeng", "gbsct", "gbwls")
_STYLED = pattern(r"[\ufb00-\ufb06\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff]+")

_SCRIPTS = {name: pattern(rf"[\p{{{name}}}&&\p{{L}}]") for name in ("Latin", "Cyrillic", "Greek")}
_MARK = pattern(r"\p{M}")

STACK = 5
"""This many nonspacing marks in a row are a stack."""
_IN_WORD = pattern(r"[\p{L}\p{M}]")
_NONSPACING = r"[[\p{Mn}\p{Me}]--\p{VS}]"
_STACKABLE, _STACK = pattern(_NONSPACING), pattern(f"{_NONSPACING}{{{STACK},}}")
_ACCENT = pattern(r"[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20f0\ufe20-\ufe2f]")

# Greek letters as symbols beside a unit or an abbreviation: μm, kΩ, ΔT, TNFα, IκB. Then Roman numerals.
_SYMBOLS = "[[α-ωΓΔΘΛΞΠΣΦΨΩ\u2126]--ο]{1,2}"
_NOTATION = pattern(
    rf"(?:[A-Za-z]{{0,2}}|[A-Z]+){_SYMBOLS}[A-Z]*|{_SYMBOLS}[A-Za-z]{{1,3}}|[μΔ][A-Za-z]+|[A-Za-z]+Ω[a-z]*"
    r"|[\p{Cyrillic}--[ХІ]]+[IVX]{2,}"
)
_LOAN_WORD = pattern(r"\p{Latin}{2,}\p{Cyrillic}+")
_DOMAIN = pattern(r"\.(?=[a-z]{2,6}\b)(?<=(?<![\p{L}\p{M}])([\p{Cyrillic}&&\p{L}]{3,63})\.)")
_NEARBY = 30


@lru_cache(8)
def _unbracketed(spellings: frozenset[str]) -> list[str]:
    """Llama 4 alone has 2,048 spellings, too many to go through at every keystroke."""
    words = (word for word in spellings if word[:1] not in "<[" and word[1:] and word.split() == [word])
    return sorted(words, key=lambda word: (-len(word), word))


def special_tokens(scan: Scan, spellings: Collection[str]) -> Iterator[Finding]:
    unusual = _unbracketed(known := frozenset(spellings))
    if not (unusual or "<" in scan.text or "[" in scan.text):
        return
    for match in pattern("|".join([*map(regex.escape, unusual), _BRACKETED])).finditer(scan.text):
        if (word := match[0]) in known or _WELL_KNOWN.fullmatch(word):
            message = (
                f"“{spelled_out(word)}” spells a special token. "
                "Software that reads it as one lets this text end a turn or a document."
            )
            yield Finding(Oddity.SPECIAL_TOKEN, *match.span(), message, f"{word[0]} {word[1:]}")


def regional_flags(scan: Scan) -> Iterator[Finding]:
    for match in _FLAG.finditer(scan.text) if "🏴" in scan.alphabet else ():
        if (region := revealed(match[0])) not in _EMOJI_FLAGS:
            message = f"Tags after the flag spell “{region}”, which most systems do not draw."
            yield Finding(Oddity.REGIONAL_FLAG, *match.span(), message)


def styled_letters(scan: Scan) -> Iterator[Finding]:
    for match in _STYLED.finditer(scan.text) if scan.has(_STYLED) else ():
        plain = normalize("NFKC", match[0])
        message = (
            f"“{spelled_out(match[0])}” is a styled form of “{spelled_out(plain)}”, and does not match it."
        )
        yield Finding(Oddity.STYLED, *match.span(), message, plain)


def not_nfc(scan: Scan) -> Iterator[Finding]:
    messages: dict[str, str] = {}
    for start, end, composed in changes("NFC", scan.text):
        if (part := scan.text[start:end]) not in messages:
            messages[part] = f"“{spelled_out(part)}” is {_codes(part)} here, and {_codes(composed)} in NFC."
        yield Finding(Oddity.NOT_NFC, start, end, messages[part], composed)


def _codes(text: str) -> str:
    return " ".join(map(code, text[:6])) + " …" * (len(text) > 6)


def look_alikes(scan: Scan) -> Iterator[Finding]:
    verdicts: dict[tuple[str, tuple[str, ...]], tuple[str, str | None] | None] = {}
    for start, end in _mixed_words(scan):
        word, around = scan.text[start:end], _around(scan.text, start, end)
        if _NOTATION.fullmatch(word) or _is_loan(word, around):
            continue
        hosts = tuple(sorted(_SCRIPTS, key=lambda name: -len(_SCRIPTS[name].findall(word + around))))
        if (word, hosts) not in verdicts:
            verdicts[word, hosts] = _judge(word, hosts)
        if verdict := verdicts[word, hosts]:
            yield Finding(Oddity.LOOK_ALIKE, start, end, *verdict)


def look_alike_domains(scan: Scan) -> Iterator[Finding]:
    """It has no fix, since the name may well be a Russian word."""
    for match in _DOMAIN.finditer(scan.text) if scan.has(_SCRIPTS["Cyrillic"]) else ():
        if all(twins := [twin(letter, "Latin") or "" for letter in match[1]]):
            message = f"“{match[1]}” is all Cyrillic, and in an address it passes for “{''.join(twins)}”."
            yield Finding(Oddity.LOOK_ALIKE, *match.span(1), message)


def loan_words(scan: Scan) -> Iterator[Finding]:
    for start, end in _mixed_words(scan):
        if _is_loan(word := scan.text[start:end], _around(scan.text, start, end)):
            message = f"“{spelled_out(word)}” starts in Latin letters and ends in Cyrillic, as loan words do."
            yield Finding(Oddity.MIXED_SCRIPTS, start, end, message)


def _mixed_words(scan: Scan) -> list[list[int]]:
    present = [letters for letters in _SCRIPTS.values() if scan.has(letters)]
    if len(present) < 2:
        return []
    scripts = np.zeros(len(scan.text), dtype=np.uint8)
    for number, letters in enumerate(present, start=1):
        scripts[scan.mask(letters)] = number
    marks = scan.mask(_MARK)
    bare = scripts[~marks]
    switches: Mask = np.zeros(len(scripts), dtype=bool)
    switches[~marks] = np.append((bare[1:] != bare[:-1]) & (bare[1:] > 0) & (bare[:-1] > 0), False)
    return runs_holding((scripts > 0) | marks, switches)


def _around(text: str, start: int, end: int) -> str:
    return text[max(start - _NEARBY, 0) : start] + text[end : end + _NEARBY]


def _is_loan(word: str, around: str) -> bool:
    """A Latin name with a Cyrillic ending. Among Latin words, the ending must not pass for Latin."""
    if not _LOAN_WORD.fullmatch(word):
        return False
    is_plain = not all(twin(letter, "Latin") for letter in _SCRIPTS["Cyrillic"].findall(word))
    hosts = ("Cyrillic", "Latin") if is_plain else ("Cyrillic",)
    return any(len(_SCRIPTS[host].findall(around)) > 3 for host in hosts)


def _judge(word: str, hosts: tuple[str, ...]) -> tuple[str, str | None] | None:
    """The message and the respelling, if some letters pass for those of one of the word's other scripts."""
    scripts = {char: name for name in hosts for char in _SCRIPTS[name].findall(word)}
    twins = {
        host: {char: twin(char, host) for char, name in scripts.items() if name != host}
        for host in dict.fromkeys(scripts.values())
    }
    for host, foreign in twins.items():
        if all(foreign.values()):
            return _message(word, host, foreign, scripts), word.translate(str.maketrans(foreign))
    # No one script can spell it. Two words run together change script only once.
    host, foreign = next(iter(twins.items()))
    switches = len(list(groupby(scripts[char] for char in word if char in scripts))) - 1
    return (_message(word, host, foreign, scripts), None) if switches > 1 and any(foreign.values()) else None


def _message(word: str, host: str, twins: dict[str, str | None], scripts: dict[str, str]) -> str:
    swaps = [
        f"{scripts[char]} {char} ({code(char)}) for {host} {like}" for char, like in twins.items() if like
    ]
    return f"“{spelled_out(word)}” mixes scripts: it has {listed(swaps[:4])}."


def stacked_marks(scan: Scan) -> Iterator[Finding]:
    if not scan.has(_STACKABLE):
        return
    stacks = runs(scan.mask(_STACKABLE))
    stacked = np.zeros(len(scan.text), dtype=bool)
    stacked[stacks[stacks[:, 1] - stacks[:, 0] >= STACK, 0]] = True
    for start, end in runs_holding(scan.mask(_IN_WORD), stacked):
        word = scan.text[start:end]
        if heights := [len(stack) for stack in _STACK.findall(word) if not _is_spelling(stack)]:
            bare = _STACK.sub(lambda m: m[0] if _is_spelling(m[0]) else m[0][0], _ACCENT.sub("", word))
            carrier = f"“{spelled_out(bare)}” has" if bare else "There are"
            message = f"{carrier} up to {max(heights):,} combining marks piled on one character."
            yield Finding(Oddity.STACKED_MARKS, start, end, message, bare)


def _is_spelling(stack: str) -> bool:
    """Tibetan and pointed Hebrew do pile up a few marks, but their own, and each once."""
    return len(set(stack)) == len(stack) <= 8 and not _ACCENT.search(stack)
