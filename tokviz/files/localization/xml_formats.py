"""Android's string resources, and XLIFF 1.2 and 2. No entity is fetched from outside the file."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from tokviz.files.localization.strings import Omitted, Resource, Strings, Text, strings

Element = etree._Element

_REFERENCE = re.compile(r"@(?:[*+]?[\w.]+:)?\w+/[\w.]+|@null|@empty|\?(?:[\w.]+:)?(?:attr/)?[a-z]\w+")
_ANDROID_PIECE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(.?)|(")|([ \t\r\n]+)|([^\\" \t\r\n]+)', re.DOTALL)
_UNFINISHED = re.compile("new|initial|needs-.*")
_LAYOUT = re.compile(r"\n[ \t][ \t\n]*")  # of the file, or of the template that it was extracted from
_XCODE_PLURAL = re.compile(r":dict/|\|==\|")


def read_xml(file: Resource) -> list[Strings]:
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(file.data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise file.malformed("well-formed XML", error.msg) from error
    if _name(root) == "xliff":
        return _xliff(root)
    entries = list(_android(root)) if root.tag == "resources" else []
    return [strings(entries, root.get("{http://schemas.android.com/tools}locale"))] if entries else []


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _android(root: Element) -> Iterator[tuple[str, Text]]:
    for element in root:
        product = element.get("product", "default")
        key = element.get("name", "") + f" ({product})" * (product != "default")
        if element.tag == "plurals":
            yield f"{key} (plurals)", Omitted.PLURAL
        elif element.tag == "string-array":
            yield from ((f"{key}[{at}]", _resource(item)) for at, item in enumerate(element))
        elif "string" in (element.tag, element.get("type")):
            yield key, _resource(element)


def _resource(element: Element) -> Text:
    """Styles such as `<b>` are not text. Markup that is escaped is, since the app gets it so."""
    written = "".join(element.itertext()).strip(" \t\r\n")
    if element.xpath("ancestor-or-self::*[@translatable='false']") or _REFERENCE.fullmatch(written):
        return Omitted.UNTRANSLATABLE
    return android_text(written)


def android_text(written: str) -> str:
    r"""As Android's resource compiler reads a string.

    >>> android_text(r'''It\'s   "two  spaces"\n\u00e9''')
    "It's two  spaces\né"
    """
    pieces, quoted = [], False
    for code, escaped, quote, blank, plain in _ANDROID_PIECE.findall(written):
        quoted ^= bool(quote)
        if code:
            pieces.append(chr(int(code, 16)))
        elif blank:
            pieces.append(blank if quoted else " ")
        else:
            pieces.append({"n": "\n", "t": "\t"}.get(escaped, escaped) + plain)
    return "".join(pieces)


def _xliff(root: Element) -> list[Strings]:
    """A document may hold several files, each with languages of its own."""
    sides: dict[tuple[str | None, bool], list[tuple[str, Text]]] = {}
    files = root.findall("{*}file")
    for file in files:
        source = sides.setdefault((file.get("source-language") or root.get("srcLang"), True), [])
        target = sides.setdefault((file.get("target-language") or root.get("trgLang"), False), [])
        origin = file.get("original", "").rpartition("/")[2] if len(files) > 1 else ""
        for unit in file.iter("{*}trans-unit", "{*}unit"):
            original, translated = _side(unit, "source"), _side(unit, "target")
            key = unit.get("resname") or unit.get("name") or unit.get("id", "")
            if not key or key.isdecimal():  # it need not have the same number in the next file
                key = original
            key, omitted = f"{origin}: {key}" if origin else key, _omitted(unit)
            source.append((key, omitted or original))
            target.append((key, omitted or (Omitted.FUZZY if translated and _is_fuzzy(unit) else translated)))
    return [strings(entries, code, is_source=is_source) for (code, is_source), entries in sides.items()]


def _omitted(unit: Element) -> Omitted | None:
    if unit.xpath("ancestor-or-self::*[@translate][1]/@translate = 'no'"):
        return Omitted.UNTRANSLATABLE
    is_plural = unit.xpath("parent::*/@restype = 'x-gettext-plurals'")
    return Omitted.PLURAL if is_plural or _XCODE_PLURAL.search(unit.get("id", "")) else None


def _is_fuzzy(unit: Element) -> bool:
    return any(
        _UNFINISHED.fullmatch(one.get("state", "")) for one in unit.iterchildren("{*}target", "{*}segment")
    )


def _side(unit: Element, side: str) -> str:
    """Version 2 cuts a unit into segments, and leaves what is between them untranslated."""
    data = {one.get("id"): one.text or "" for one in unit.iterfind("{*}originalData/{*}data")}
    texts = []
    for part in list(unit.iterchildren("{*}segment", "{*}ignorable")) or [unit]:
        found = part.find(f"{{*}}{side}")
        if found is None and _name(part) == "ignorable":
            found = part.find("{*}source")
        if found is None:
            return ""
        texts.append(_inline(found, data))
    text = "".join(texts)
    if unit.xpath("ancestor-or-self::*[@xml:space = 'preserve'] | .//*[@xml:space = 'preserve']"):
        return text
    return " ".join(filter(None, _LAYOUT.split(text)))


def _inline(element: Element, data: Mapping[str | None, str]) -> str:
    """An element that stands for a placeholder counts as that, if the file says how it was written."""

    def written(reference: str, *copies: str) -> str:
        return data.get(element.get(reference, "")) or next(filter(None, map(element.get, copies)), "")

    if _name(element) == "cp":
        return chr(int(element.get("hex", ""), 16))
    inner = (element.text or "") + "".join(_inline(child, data) + (child.tail or "") for child in element)
    inner = inner or written("dataRef", "equiv-text", "disp")
    return written("dataRefStart", "dispStart") + inner + written("dataRefEnd", "dispEnd")
