"""Real projects' translation files, against parsers that the product does not use."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest
import unicodedata2
from ruamel.yaml import YAML
from translate.storage import aresource, jsonl10n, properties, pypo, xliff

from tokviz.files.corpora import from_folder


def units(store, path):
    return [unit for unit in store.parsestring(path.read_bytes()).units if unit.istranslatable()]


def by_key(paths, language_of, read, source="en"):
    """Each language's pairs of source and translation, from files that each hold one language."""
    texts = {}
    for path in paths:
        texts.setdefault(language_of(path) or source, {}).update(read(path))
    english = texts.pop(source)
    return {code: [(english.get(key), text) for key, text in own.items()] for code, own in texts.items()}


def keyed(store, table=lambda path: "", text=lambda unit: unit.target):
    return lambda path: {(table(path), unit.getid()): text(unit) for unit in units(store, path)}


def of_json(root):
    return by_key(root.rglob("*.json"), lambda path: path.stem, keyed(jsonl10n.JsonNestedFile))


def of_arb(root):
    return by_key(
        root.rglob("*.arb"), lambda path: path.stem[len("firebase_ui_") :], keyed(jsonl10n.ARBJsonFile)
    )


def of_android(root):
    read = keyed(aresource.AndroidResourceFile, text=lambda unit: re.sub("</?a.*?>", "", unit.target))
    return by_key(root.rglob("*.xml"), lambda path: path.parent.name[len("values-") :], read)


def of_apple(root):
    read = keyed(properties.stringsutf8file, lambda path: path.name, lambda unit: unit.source)
    return by_key(root.rglob("*.strings"), lambda path: path.parent.stem, read)


def of_properties(root):
    read = keyed(properties.javautf8file, text=lambda unit: unit.source)
    return by_key(root.rglob("*.properties"), lambda path: path.stem[len("messages_") :], read)


def of_po(root):
    return {
        path.parts[-3]: [
            (unit.source, unit.target)
            for unit in units(pypo.pofile, path)
            if not (unit.hasplural() or unit.isfuzzy())
        ]
        for path in root.rglob("*.po")
        if path.parts[-3] != "en"
    }


def of_xliff(root):
    return {
        path.suffixes[0][1:]: [
            tuple(unit.getNodeText(node, "preserve") for node in unit.getlanguageNodes())
            for unit in units(xliff.xlifffile, path)
            if not unit.getlanguageNode(lang=None, index=1).get("state", "").startswith("needs-")
        ]
        for path in root.rglob("*.xlf")
        if path.suffixes[0] != ".en"
    }


def of_yaml(root):
    def walk(node, path):
        if isinstance(node, str) and not re.fullmatch(r":\w+", node):
            yield path, node
        elif isinstance(node, list) or (isinstance(node, dict) and "other" not in node):
            for key, value in enumerate(node) if isinstance(node, list) else node.items():
                yield from walk(value, (*path, key))

    def read(path):
        return dict(walk(YAML(typ="safe", pure=True).load(path)[path.stem], ()))

    return by_key(root.rglob("*.yml"), lambda path: path.stem, read)


def of_xcstrings(root):
    pairs = {"de": [], "ja": []}
    for key, entry in json.loads(next(root.rglob("*.xcstrings")).read_bytes())["strings"].items():
        own = {code: one["stringUnit"] for code, one in entry.get("localizations", {}).items()}
        english = own["en"]["value"] if "en" in own else None if key[3:4] == key[6:7] == "-" else key
        for code in pairs.keys() & own.keys():
            if own[code]["state"] == "translated" and entry.get("extractionState") != "stale":
                pairs[code].append((english, own[code]["value"]))
    return pairs


ORACLES = {name.removeprefix("of_"): read for name, read in dict(globals()).items() if name.startswith("of_")}


def test_every_set_has_an_independent_parser(reference_data):
    assert {path.name for path in (reference_data / "localisation").iterdir() if path.is_dir()} == set(
        ORACLES
    )


@pytest.mark.parametrize("name", ORACLES)
def test_a_project_gives_the_premiums_of_an_independent_parser(name, reference_data, run, load):
    root, encoding = reference_data / "localisation" / name, load("o200k").encoding

    def tokens(texts):
        return sum(len(encoding.encode_ordinary(unicodedata2.normalize("NFC", text))) for text in texts)

    expected = {}
    for code, pairs in ORACLES[name](root).items():
        english, own = zip(
            *(pair for pair in pairs if all(text and text.strip() for text in pair)), strict=True
        )
        expected[code] = len(own), tokens(own), tokens(english), round(tokens(own) / tokens(english), 4)
    outcome = run("languages", "-t", "o200k", "--corpus", root)
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    found = {
        row["language"]: (
            int(row["segments"]),
            int(row["tokens"]),
            int(row["pivot_tokens"]),
            float(row["premium"]),
        )
        for row in rows
        if row["language"] != "en"
    }
    assert found == expected and len(found) > 1
    assert {row["pivot"] for row in rows} == {"en"}


@pytest.mark.parametrize("name", ["android", "po", "apple"])
def test_a_zip_of_it_gives_the_same(name, reference_data, tmp_path):
    root = reference_data / "localisation" / name
    packed = Path(shutil.make_archive(tmp_path / "project", "zip", root))
    assert from_folder(packed).texts == from_folder(root).texts
