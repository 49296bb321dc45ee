"""Which format a translation file is in, and one such file as a table."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from tokviz.errors import InputError, LimitError
from tokviz.files.localization import text_formats
from tokviz.files.localization.strings import Omitted, Resource, Strings
from tokviz.files.sources import Source, first_bytes, path_of, suffix_of
from tokviz.files.table import Choices, Format, Row, Table
from tokviz.text import listed

MAX_BYTES = 30_000_000
"""A translation file is parsed whole, into many times its size."""

_IN_A_LIST = re.compile(r"(^|\.)\d+(\.|$)")


def _read_xml(file: Resource) -> list[Strings]:
    from tokviz.files.localization.xml_formats import read_xml

    return read_xml(file)


_READERS: dict[str, Callable[[Resource], list[Strings]]] = {
    **dict.fromkeys(("po", "pot"), text_formats.read_po),
    **dict.fromkeys(("xlf", "xliff", "xml"), _read_xml),
    **dict.fromkeys(("json", "arb"), text_formats.read_json),
    **dict.fromkeys(("yml", "yaml"), text_formats.read_yaml),
    "properties": text_formats.read_properties,
    "strings": text_formats.read_apple,
    "xcstrings": text_formats.read_string_catalog,
}
SUFFIXES = tuple(_READERS)
GENERAL = ("json", "xml", "yml", "yaml", "properties")
"""Files of these formats mostly hold something else."""


def read_strings(source: Source, encoding: str = "utf-8", language: str = "") -> list[Strings]:
    """Each language of a file; none if it holds something else. `language` is what its path says.

    >>> from tokviz.files import Upload
    >>> (german,) = read_strings(Upload("de.yml", b"de: {cart: {title: Korb, n: {one: Ding, other: Dinge}}}"))
    >>> german.language, german.texts
    ('de', {'cart.title': 'Korb', 'cart.n': <Omitted.PLURAL: 'plural'>})
    """
    file = Resource(path_of(source), first_bytes(source, MAX_BYTES + 1), encoding, language)
    if len(file.data) > MAX_BYTES:
        raise LimitError(
            f"{file.name} is over the limit of {MAX_BYTES // 10**6} MB for a translation file. Split it."
        )
    try:
        return _READERS[suffix_of(source)](file) if file.data.strip() else []
    except RecursionError as error:
        raise file.too_deep() from error
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{file.name} is not laid out as its suffix says. Export it again.") from error


def is_translation_file(source: Source, encoding: str) -> bool:
    """By its suffix. JSON and YAML must also name a language and hold keys, not a dataset's rows."""
    suffix = suffix_of(source)
    if suffix not in GENERAL or suffix == "properties":
        return suffix in SUFFIXES
    language = _language(source)
    with suppress(InputError):
        sides = read_strings(source, encoding, language) if language or suffix != "json" else []
        keys = [key for side in sides for key in side.texts]
        is_named = bool(suffix == "xml" or language or all(side.language for side in sides))
        return is_named and 2 * sum(bool(_IN_A_LIST.search(key)) for key in keys) < len(keys)
    return False


def _language(source: Source) -> str:
    """Of a file on its own, only the name and the folder can be trusted to say."""
    from tokviz.files.localization.locale_paths import places  # it loads the names of all languages

    path = "/".join(path_of(source).removesuffix(".gz").split("/")[-2:])
    return place.language if (place := places([path]).get(path)) else ""


def open_strings(source: Source, choices: Choices) -> Table:
    """A row for each translation or, where there is none yet, for each source text."""
    sides = read_strings(source, choices.encoding, _language(source))
    if len(sides) == 2 and sides[0].is_source and suffix_of(source) != "xcstrings":
        sides = [sides[any(isinstance(text, str) for text in sides[1].texts.values())]]
    entries = [(key, text, side.language) for side in sides for key, text in side.texts.items()]
    columns = ("key", "text", "language")[: 2 + (len(sides) > 1)]
    kept = [(key, text, code)[: len(columns)] for key, text, code in entries if isinstance(text, str)]
    omitted = left_out(Counter(text for _, text, _ in entries if isinstance(text, Omitted)))
    return Table(
        source.name,
        Format.STRINGS,
        columns,
        Choices(choices.encoding),
        lambda: (Row(number, cells) for number, cells in enumerate(kept, start=1)),
        lambda: len(kept),
        shape=omitted and f"entries left out: {omitted}",
    )


def left_out(omitted: Counter[Omitted]) -> str:
    return listed([f"{omitted[reason]:,} {reason.value}" for reason in Omitted if omitted[reason]])
