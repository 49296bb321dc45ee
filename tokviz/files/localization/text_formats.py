"""gettext, Java properties, Apple's formats, JSON and YAML. A library parses each."""

import json
import re
from collections.abc import Mapping
from typing import Any

from tokviz.errors import InputError
from tokviz.files.localization.strings import (
    Omitted,
    Resource,
    Strings,
    Text,
    leaves,
    strings,
    without_lone_other,
)

_LOCALE = re.compile(r"[a-z]{2}(?:[-_]\w+)*|[a-z]{3}(?:[-_][A-Z]\w+)+")
_MESSAGE_FIELDS = ("message", "defaultMessage", "translation", "string")
# A string, which stays; or a comment or a last comma, which browsers and editors allow in these files.
_BEYOND_JSON = re.compile(
    r"""("(?:\\.|[^"\\])*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=(?:\s|//[^\n]*+)*+[]}])""", re.DOTALL
)
_INTERFACE_KEY = re.compile(r"(?:\w{3}-\w{2}-\w{3}|\d+)\.[a-z][\w.\[\]]+")
# The library follows nested brackets until the stack overflows. Here they belong only inside quotation marks.
_HIDE_BRACKETS, _SHOW_BRACKETS = str.maketrans("({", "\ufdd0\ufdd1"), str.maketrans("\ufdd0\ufdd1", "({")


class _Lines(str):
    """A text for polib, which would open one that names a file, and would end a line at U+2028."""

    def __new__(cls, text: str) -> "_Lines":
        return super().__new__(cls, f"{text}\0")  # no path holds a NUL

    def splitlines(self, keepends: bool = False) -> list[str]:
        return re.split("\r\n?|\n", self[:-1])


def read_po(file: Resource) -> list[Strings]:
    import polib

    declared = polib.detect_encoding(_Lines(file.data[:10_000].decode("latin-1")))
    text = file._replace(encoding=declared).text if file.encoding == "utf-8" else file.text
    try:
        catalog = polib.pofile(_Lines(text))
    except (OSError, ValueError) as error:
        raise file.malformed("a gettext file", str(error).replace(" in po file", "")) from error
    sources: dict[str, Text] = {}
    targets: dict[str, Text] = {}
    for entry in sorted(catalog, key=lambda entry: not entry.obsolete):  # a live entry replaces an old one
        key = f"{entry.msgctxt}: {entry.msgid}" if entry.msgctxt else entry.msgid
        if entry.obsolete:
            targets[key] = Omitted.OBSOLETE
        elif entry.msgid_plural:
            sources[key] = targets[key] = Omitted.PLURAL
        elif entry.msgid:
            sources[key], targets[key] = entry.msgid, Omitted.FUZZY if entry.fuzzy else entry.msgstr
    stated = catalog.metadata.get("X-Source-Language")
    return [
        strings(sources.items(), stated, is_source=True),
        strings(targets.items(), catalog.metadata.get("Language")),
    ]


def read_properties(file: Resource) -> list[Strings]:
    import javaproperties

    try:
        return [strings(javaproperties.loads(file.text).items())]
    except ValueError as error:
        raise file.malformed("a properties file", error) from error


def read_apple(file: Resource) -> list[Strings]:
    import openstep_plist

    if file.data.startswith(b"bplist"):
        raise InputError(f"{file.name} is compiled. Give the .strings files of the project, not of the app.")
    try:
        table = openstep_plist.loads(file.text.translate(_HIDE_BRACKETS))
    except openstep_plist.ParseError as error:
        raise file.malformed("a .strings file", error) from error
    return [
        strings(
            (key.translate(_SHOW_BRACKETS), text.translate(_SHOW_BRACKETS)) for key, text in table.items()
        )
    ]


def _json_of(file: Resource) -> Any:
    try:
        return json.loads(_BEYOND_JSON.sub(r"\1", file.text), strict=False)
    except ValueError as error:
        raise file.malformed("JSON", error) from error


def read_json(file: Resource) -> list[Strings]:
    """Nested or flat, i18next's, a browser extension's, Angular's, FormatJS's, go-i18n's or Flutter's ARB."""
    tree = _json_of(file)
    if isinstance(tree, list) and all(isinstance(one, dict) and "id" in one for one in tree):
        tree = {str(one["id"]): one for one in tree}
        if not _message_field(tree):
            return []
    if not isinstance(tree, dict):
        return []
    if tree.keys() == {"locale", "translations"}:
        return [strings(leaves(file, tree["translations"]), tree["locale"])]
    messages = {key: value for key, value in tree.items() if not key.startswith(("@", "$schema"))}
    if field := _message_field(messages):
        messages = {key: value[field] for key, value in messages.items()}
    elif languages := _by_locale(file, messages):
        return languages
    return [strings(leaves(file, without_lone_other(messages)), tree.get("@@locale"))]


def _message_field(tree: Mapping[str, Any]) -> str | None:
    """The field that holds the text, if each entry is an object with notes for the translator."""
    entries = [value if isinstance(value, dict) else {} for value in tree.values()]
    return next((name for name in _MESSAGE_FIELDS if all(name in entry for entry in entries)), None)


def read_yaml(file: Resource) -> list[Strings]:
    from tokviz.files.localization.yaml_loader import load_tree

    if not isinstance(tree := load_tree(file), dict):
        return []
    return _by_locale(file, tree) or [strings(leaves(file, without_lone_other(tree)))]


def _by_locale(file: Resource, tree: Mapping[str, Any]) -> list[Strings]:
    """Rails and others put all under the locale. `nav` and `id` are codes too, so the path has a say."""
    own = re.split("[-_]", file.language.lower())[0]

    def is_locale(key: str) -> bool:
        return re.split("[-_]", key.lower())[0] == own if own else bool(_LOCALE.fullmatch(key))

    if not all(is_locale(key) and isinstance(value, dict | None) for key, value in tree.items()):
        return []
    return [strings(leaves(file, value or {}), key) for key, value in tree.items()]


def read_string_catalog(file: Resource) -> list[Strings]:
    """Xcode's `.xcstrings`, which holds every language."""
    tree = _json_of(file)
    source = tree.get("sourceLanguage", "en")
    languages: dict[str, dict[str, Text]] = {source: {}}
    for key, entry in tree.get("strings", {}).items():
        for_all = None
        if entry.get("extractionState") == "stale":
            for_all = Omitted.OBSOLETE
        elif entry.get("shouldTranslate") is False:
            for_all = Omitted.UNTRANSLATABLE
        if not _INTERFACE_KEY.fullmatch(key):  # a storyboard's key is no text, but any other is
            languages[source][key] = for_all or key
        for language, form in entry.get("localizations", {}).items():
            unit = form.get("stringUnit", {})
            text = unit.get("value", "")
            if "variations" in form or "substitutions" in form:
                text = Omitted.PLURAL
            elif text and language != source and unit.get("state") in ("needs_review", "new"):
                text = Omitted.FUZZY
            languages.setdefault(language, {})[key] = for_all or text
    return [strings(texts.items(), code, is_source=code == source) for code, texts in languages.items()]
