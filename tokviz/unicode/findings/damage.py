"""What a wrong encoding, or another program's own characters, leave in a text."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tokviz.text import Mask, code_points
from tokviz.unicode.characters import UNICODE_VERSION, spelled_out
from tokviz.unicode.findings.finding import Finding, Oddity, rule
from tokviz.unicode.scan import Scan, pattern, runs_holding

_BAD_BYTE = pattern(r"[\udc80-\udcff]")
# The start of a UTF-8 sequence. Its first byte alone is also a common letter, unless the line ends there.
_CUT_SHORT = pattern(
    r"[\udcf0-\udcf4][\udc80-\udcbf]{1,2}|[\udce0-\udcef][\udc80-\udcbf]|[\udcc2-\udcf4](?![^\r\n])"
)
# No code page has these, so they are faults of their own, and must not vanish into the word beside them.
_APART = r"[[\p{Default_Ignorable_Code_Point}\p{Z}\p{Co}\p{Cn}]--[\xa0\xad]]"
_IN_WORD = pattern(rf"[A-Za-z[^\p{{ASCII}}{_APART}]]")
_C1 = pattern(r"[\x80-\x9f]")
_LOST_GRAVE = pattern(r"Ã(?:  |(?<=[a-z]Ã) )")  # à, whose second byte was once a no-break space
_EVERYDAY_WORDS = pattern(
    r"[\x00-\x7f\xc0-\u017fƠơƯưȘ-țẠ-ỹ]+|[[\p{ASCII}--\p{L}]А-яЁёά-ώ\p{Hangul}\p{Hiragana}\p{Katakana}\p{Han}]+"
)
# `TÄMÄ”` and `café…”` are valid UTF-8 too. A sign that ends no word is not, nor a capital amid small letters.
_NO_SPELLING = pattern(
    r"[^\p{ASCII}][^\p{ASCII}\xc0-\xff\xa0\xad’‘”“»«›‹…–—®™©°²³¹´·•†‡]|\p{Ll}[ÃÄÅ]"
    r"|(?:[ÃÄÅ]|á»)[^\p{ASCII}\xa0\xad’´—]\p{Ll}|Ã…\p{L}"
)
_CODE_PAGES = ("cp1252", "cp1251", "cp1250", "cp1253", "cp1254", "cp1257", "iso8859_2", "mac_roman", "cp437")


def bad_bytes(scan: Scan) -> Iterator[Finding]:
    """The bytes that decoding with `surrogateescape` has kept, each with its offset in the file."""
    if not scan.has(_BAD_BYTE):
        return
    bad, points = scan.mask(_BAD_BYTE), scan.points
    sizes = np.where(bad, 1, 1 + np.searchsorted([0x80, 0x800, 0x10000], points, side="right"))
    offsets = np.cumsum(sizes) - sizes
    utf16 = scan.text.startswith(("\udcff\udcfe", "\udcfe\udcff"))
    cut_short = {
        at: f" {_in_hex(match[0])} may be a character that was cut short."
        for match in _CUT_SHORT.finditer(scan.text)
        for at in range(*match.span())
    }
    for at, offset in zip(np.flatnonzero(bad).tolist(), offsets[bad].tolist(), strict=True):
        byte = ord(scan.text[at]) - 0xDC00
        western = "" if utf16 else bytes([byte]).decode("cp1252", "ignore")
        hint = cut_short.get(at, "") + (
            f" In Windows-1252 it is “{spelled_out(western)}”." if western else ""
        )
        hint = " The file starts as UTF-16 does: save it as UTF-8." if utf16 else hint
        message = f"Byte 0x{byte:02X} at offset {offset:,} is not UTF-8, and is counted as U+FFFD.{hint}"
        yield Finding(Oddity.BAD_BYTE, at, at + 1, message, None if utf16 else western)


def _in_hex(bad: str) -> str:
    return bad.encode("utf-8", "surrogateescape").hex(" ").upper()


def mojibake(scan: Scan) -> Iterator[Finding]:
    """ftfy is slow, so it sees only the likely words.

    What could be ordinary text is missed, such as a lone `PÃ…` and some Cyrillic that was read as Mac Roman.
    A word in capitals that ends in `Ã”` is reported, though it may be Portuguese in quotes.
    """
    if scan.text.isascii() or not (likely := _spells_utf8(scan)).any():
        return
    from ftfy import fix_encoding
    from ftfy.badness import is_bad

    repairs: dict[str, str] = {}
    for start, end in _phrases(scan.text, runs_holding(scan.mask(_IN_WORD) | likely, likely)):
        if (phrase := scan.text[start:end]) not in repairs:
            repairs[phrase] = fix_encoding(phrase) if is_bad(phrase) else _repaired_letters(phrase)
        if (repair := repairs[phrase]) != phrase:
            message = f"“{spelled_out(phrase)}” is “{spelled_out(repair)}” read in the wrong encoding."
            yield Finding(Oddity.MOJIBAKE, start, end, message, repair)


def _repaired_letters(phrase: str) -> str:
    """ftfy passes over many words that have only one damaged letter, such as `Ã¥lesund` and `kiÅŸi`."""
    try:
        repair = phrase.encode("sloppy-windows-1252").decode()  # a codec that ftfy registers
    except UnicodeError:
        return phrase
    return repair if _EVERYDAY_WORDS.fullmatch(repair) and _NO_SPELLING.search(phrase) else phrase


def _spells_utf8(scan: Scan) -> Mask:
    """Where characters would, in some old code page, be the bytes of a UTF-8 sequence."""
    padded = np.pad(scan.points, (0, 2))
    of_two, of_more, follows = (table.take(padded, mode="clip") for table in _byte_roles())
    likely: Mask = (follows[1:-1] & (of_two[:-2] | of_more[:-2] & follows[2:])) > 0
    # ƒ is a letter of Ewe, unless Mac Roman left more behind.
    if "ƒ" in scan.alphabet and "√" not in scan.alphabet:
        likely &= scan.points != ord("ƒ")
    if scan.has(_C1):
        likely |= scan.mask(_C1)
    if "Ã" in scan.alphabet:
        for match in _LOST_GRAVE.finditer(scan.text):
            likely[match.start() : match.end()] = True
    return likely


@cache
def _byte_roles() -> NDArray[np.uint16]:
    """For each character, a bit for each code page in which it starts two bytes, starts more, or follows."""
    roles = np.zeros((3, 0x10000), dtype=np.uint16)
    for bit, code_page in enumerate(_CODE_PAGES):
        for role, values in zip(
            roles, (range(0xC2, 0xE0), range(0xE0, 0xF5), range(0x80, 0xC0)), strict=True
        ):
            role[code_points(bytes(values).decode(code_page, "replace"))] |= 1 << bit
    roles[:2, 0xFFFD] = 0
    roles[2, 0x80:0xA0] = 0xFFFF
    return roles


def _phrases(text: str, words: list[list[int]]) -> list[list[int]]:
    """Neighbouring words as one span, since a short word gives ftfy too little to judge by."""
    phrases = words[:1]
    for start, end in words[1:]:
        gap = text[phrases[-1][1] : start]
        if len(gap) <= 2 and gap.isprintable():
            phrases[-1][1] = end
        else:
            phrases.append([start, end])
    return phrases


surrogates = rule(
    Oddity.SURROGATE, r"\p{Cs}", "Half of a UTF-16 pair, as when a string is cut inside an emoji."
)
replacements = rule(
    Oddity.REPLACEMENT,
    r"\ufffd",
    "An earlier program could not decode something here, and the original is lost.",
)
private_use = rule(
    Oddity.PRIVATE_USE, r"\p{Co}", "Means something only to one font or program, such as an icon from a PDF."
)
unassigned = rule(Oddity.UNASSIGNED, r"\p{Cn}", f"Not a character in Unicode {UNICODE_VERSION}.")
