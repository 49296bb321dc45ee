"""Which language a column or file is in, going by the name that its author gave it."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from tokviz.languages import tags
from tokviz.languages.corpus import flores200
from tokviz.languages.tags import ALSO_CALLED, UNKNOWN, Language, Parts

_SAMPLE = 200
# Columns of prose about the text. In a catalogue or a dataset, one of them may itself be what is translated.
_PROSE = (
    r"notes?|comments?|commentary|remarks?|contexts?|ctx|desc|descriptions?|instructions?|guidance|guidelines?"
    r"|explanations?|definitions?|meanings?|usage|feedback|reviews?|annotations?|categor(?:y|ies)"
    r"|kommentare?|anmerkung(?:en)?|bemerkung(?:en)?|hinweise?|notiz(?:en)?|beschreibung|kontext|commentaires?"
    r"|remarques?|context[eo]|coment[aá]rios?|notas?|descri(?:pción|ção|zione)|opmerking(?:en)?"
    r"|комментари[ий]|примечани[ея]|описание|контекст|备注|備註|備考|说明|説明|コメント|비고|설명"
)
_BOOKKEEPING = (
    r"keys?|ids?|no|identifiers?|status(?:es)?|state|readme|licen[cs]e|urls?|links?|screens?|screen ?shots?"
    r"|max(?:imum|len|length|chars)?|len|lengths?|(?:char)?limits?|chars?|characters|(?:char|word)?counts?"
    r"|width|reviewers?|translators?|proofreaders?|owners?|authors?|assignee|dates?|deadline|priority|progress"
    r"|tags|placeholders|variables|l?qa|back ?translations?|fuzzy|(?:translated|edited|checked) (?:by|on|at)"
    r"|(?:reviewed|approved) (?:by|on|at)|last (?:updated?|modified|changed?|edit(?:ed)?)"
)
_STAGE = r"reviewed|approved|verified|validated|proofread|checked"
_ABOUT_THE_TEXT = re.compile(rf"\b(?:{_PROSE}|{_BOOKKEEPING}|{_STAGE})\b")
_A_FIELD = re.compile(rf"\b(?:{_PROSE})\b")
# In brackets after a language, these speak of that very text: "German (reviewed)", "English (max 40 chars)".
_OF_THIS_TEXT = re.compile(rf"[(\[]\s*(?:{_STAGE}|(?:max\w*|up to)\W*\d+[\w .]*)\s*[)\]]")
_BRACKETED = re.compile(r"(.+?)\s*[(\[](.+)[)\]]")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|[_-]")
_SOURCE = re.compile(
    r"(source|src|original|default|base|master)( ?(text|string|content|value|copy|lang|locale).*)?"
)
_FOR_TEXT = ("text", "translation", "source", "target", "string", "strings", "messages", "corpus")
_ENGLISH_WORDS = {"am", "an", "as", "be", "he", "is", "my", "or", "so", "to"}
_QUALIFIERS = {
    "simplified": "Hans", "traditional": "Hant", "european": "", "latam": "419", "latin american": "419",
    "american": "US", "brazilian": "BR", "british": "GB", "canadian": "CA", "mexican": "MX", "uk": "GB",
}  # fmt: skip
# Markets that people put for their languages. Some are codes of other languages: `kr` is Kanuri.
_MARKETS = {
    "jp": "ja", "kr": "ko", "cn": "zh", "tw": "zh-TW", "hk": "zh-HK", "vn": "vi", "il": "he", "gr": "el",
    "ua": "uk", "se": "sv", "dk": "da", "cz": "cs", "ee": "et", "si": "sl", "br": "pt-BR", "mx": "es-MX",
    "us": "en-US", "uk": "en-GB", "gb": "en-GB",
}  # fmt: skip
# What may follow a language's name and leave it that language: "(formal)", "- new", "v2", a flag.
_REMARK = re.compile(r"\s*(?:[(\[].*|\s[-–]\s.*|\sv?\d[\d.]*)$|[\U0001f1e6-\U0001f1ff*]")
# ISO 639-3 has a code for nearly any three letters, `key` and `url` among them. These are the common ones.
_NEVER = {
    "key", "ref", "src", "tag", "max", "min", "len", "row", "num", "url", "txt", "dev", "new", "old", "ctx",
    "qa", "lqa", "ios", "web", "app", "api",
}  # fmt: skip


def identify(label: str) -> Parts | None:
    """The language, script and region that a label names.

    >>> [identify(label) for label in ("de-DE", "Português (Brazil)", "text_ja", "Notes")]
    [('de', 'Latn', 'DE'), ('pt', 'Latn', 'BR'), ('ja', 'Jpan', ''), None]
    """
    given = label.strip()[:100]
    label = given.casefold()
    if found := _code(label) or _name(label) or _qualified(_words(label)):
        return _spelled_out(label) or found
    if describes_text(given):
        return None
    label = _OF_THIS_TEXT.sub("", label).strip()
    bare = _REMARK.sub("", label).strip()
    return _spelled_out(label) or _name(bare) or _qualified(_words(bare)) or _beside_a_word(_words(label))


def describes_text(label: str) -> bool:
    """Whether a label is for something about the text, such as its key or a note, in whatever language.

    >>> list(map(describes_text, ("Notes (EN)", "maxLength", "Norwegian (no)", "German (reviewed)")))
    [True, True, False, False]
    """
    label = label.strip()[:200]
    if (bracketed := _BRACKETED.fullmatch(label)) and _spelled_out(label.casefold()):
        label = bracketed[1]  # `no` and `id` are codes here
    words = _spaced(label)
    return bool(_ABOUT_THE_TEXT.search(_OF_THIS_TEXT.sub("", words) or words))


def names_source(label: str) -> bool:
    """Whether a label is for the text that the others translate, or for its language."""
    return bool(_SOURCE.fullmatch(" ".join(_words(label.casefold())))) and not describes_text(label)


def describe(label: str, segments: Sequence[str]) -> Language:
    """A user's column or file as a language. Its script is read from its text.

    >>> describe("UK", ["Welcome"]).name, describe("UK", ["Вітаємо"]).name
    ('English (United Kingdom)', 'Ukrainian')
    """
    return _described(label, label, segments)


def describe_all(columns: Mapping[str, Sequence[str]]) -> dict[str, Language]:
    """The same for columns that stand together. Descriptions are the text if nothing else is translated.

    >>> catalogue = {"sku": ["A1"], "description_en": ["A red mug"], "description_de": ["Ein roter Becher"]}
    >>> [language.name for language in describe_all(catalogue).values()]
    ['sku', 'English', 'German']
    """
    found = {label: describe(label, cells) for label, cells in columns.items()}
    named = [label for label, language in found.items() if language.parts]
    is_bare = any(_code(label.casefold()) or _name(label.casefold()) for label in named)
    if len(named) > 1 or is_bare or any(map(names_source, columns)):
        return found
    fields: dict[str, dict[str, Language]] = {}
    for label, cells in columns.items():
        if field := _A_FIELD.search(words := _spaced(label)):
            language = _described(label, " ".join(_words(_A_FIELD.sub("", words))), cells)
            if language.parts:
                fields.setdefault(field[0], {})[label] = language
    translated = [field for field in fields.values() if len({one.tag for one in field.values()}) > 1]
    fullest = max(translated, key=lambda field: sum(len("".join(columns[one])) for one in field), default={})
    return found | fullest


def _described(label: str, naming: str, segments: Sequence[str]) -> Language:
    sample = "".join(text[:_SAMPLE] for text in segments[:_SAMPLE])
    named = _market(naming, sample) or identify(naming)
    script = tags.script_of(sample, named[1] if named else "")
    if not named:
        return Language(label, label, UNKNOWN, script)
    tag = tags.tag_of(*named)
    known = flores200().match(tag)
    name = tags.english_name(*named) or (known.name if known else label)
    return Language(label, name, tag, script, known.own_name if known else "")


def _words(label: str) -> list[str]:
    return re.findall(r"[^\s_.,:()\[\]/-]+", label)


def _spaced(label: str) -> str:
    """`devNotes_EN` as `dev notes en`."""
    return _WORD_BREAK.sub(" ", label).casefold()


def _spelled_out(label: str) -> Parts | None:
    """The code in "German (de-AT)" or "Title (de)", but not in "English (UK)"."""
    if bracketed := _BRACKETED.fullmatch(label):
        outside, inside = bracketed.groups()
        if (code := _code(inside)) and (_name(outside) or code)[0] == code[0]:
            return code
    return None


def _market(label: str, sample: str) -> Parts | None:
    """The language of a country's code, if the text is in its script.

    Where the same letters are another language in that script, only capitals mean the country.
    """
    word = " ".join(word for word in _words(label) if word.casefold() not in _FOR_TEXT)
    market = tags.parts(_MARKETS.get(word.casefold(), ""))
    if not market or tags.script_of(sample, market[1]) != market[1]:
        return None
    language = _code(word.casefold())
    return None if language and language[1] == market[1] and not word.isupper() else market


def _code(label: str) -> Parts | None:
    found = tags.parts(label)
    if not found or _words(label)[0] in _NEVER:
        return None
    is_known = found[0] in tags.english().languages or flores200().match(label)
    return found if is_known or len(label) > 3 else None


def _name(label: str) -> Parts | None:
    return tags.parts(_names()[label]) if label in _names() else None


def _qualified(words: list[str]) -> Parts | None:
    """A name with a region or script on either side: "Brazilian Portuguese", "Chinese (Traditional)"."""
    for cut in range(1, len(words)):
        head, tail = " ".join(words[:cut]), " ".join(words[cut:])
        for name, detail in ((head, tail), (tail, head)):
            if (found := _name(name)) and detail in (*_details(), *_FOR_TEXT):
                return tags.parts("-".join(filter(None, (found[0], _details().get(detail)))))
    return None


def _beside_a_word(words: list[str]) -> Parts | None:
    """A code at either end of a label: `messages.pt_BR`, `en_text`. "Assigned to" is not in Tongan."""
    endings = [words[cut:] for cut in range(len(words))]
    beginnings = [words[:cut] for cut in range(len(words) - 1, 0, -1)]
    is_for_text = any(word in _FOR_TEXT for word in words)
    for code in endings + beginnings:
        is_plain = len(code[0]) == 2 and code[0] not in _ENGLISH_WORDS
        if (is_plain or is_for_text) and (found := _code("-".join(code))):
            return found
    return None


@cache
def _names() -> dict[str, str]:
    """English names and languages' own, to their tags."""
    known = list(flores200().languages.values())[::-1]  # of two with one name, the first wins
    names = {name: tag for tag, name in tags.english().languages.items()}
    own = {language.own_name: language.tag.split("-")[0] for language in known if language.own_name}
    spelled = own | {language.name: language.tag for language in known} | ALSO_CALLED | names
    return {name.casefold(): tag for name, tag in spelled.items()}


@cache
def _details() -> dict[str, str]:
    names = tags.english()
    codes = {code: code for code in names.territories if code != "QA"}  # "German QA" is not from Qatar
    spelled = {name: code for table in (names.scripts, names.territories) for code, name in table.items()}
    return {str(name).casefold(): str(code) for name, code in (codes | spelled | _QUALIFIERS).items()}
