"""A piece reads the same in a chip that the server writes and in one that the browser draws."""

import html
import json
import re
import shutil
import subprocess
import unicodedata

import pytest

from tests.conftest import ROOT
from tokviz.ui.common.chips import chip, chip_html
from tokviz.vocabulary.index import entries
from tokviz.vocabulary.search import by_text

DRAW = """
import { readFileSync } from "node:fs";
import { drawChip } from "./assets/web/view/chip.js";
globalThis.document = {
  createElement: () => ({
    text: "",
    append(...parts) { this.text += parts.map((part) => part.text ?? part).join(""); },
  }),
};
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((chip) => drawChip(chip).text)));
"""


def written(text):
    return html.unescape(re.sub("<.*?>", "", chip_html(text)))


def drawn(pieces):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    command, given = ["node", "--input-type=module", "-e", DRAW], json.dumps(list(map(chip, pieces)))
    return json.loads(subprocess.check_output(command, input=given.encode(), cwd=ROOT))


def test_every_character_is_spelled_alike():
    # Whether a newer character is assigned depends on each side's version of Unicode.
    assigned = (chr(point) for point in [*range(0xE001), *range(0xF900, 0x10000), 0x1F98A, 0xE0041])
    pieces = [char for char in assigned if unicodedata.category(char) not in ("Cn", "Cs")]
    pieces += ["⟨CR⟩", "⟨U+2003⟩", "⟨b⟩"]
    assert [
        pair for pair in zip(drawn(pieces), map(written, pieces), strict=True) if pair[0] != pair[1]
    ] == []


def test_spaces_marks_and_stray_bytes():
    expected = ["·a⟨NBSP⟩↵", "◌\u093f", r"·\xf0\x9f"]
    assert drawn([" a\xa0\n", "\u093f", b" \xf0\x9f"]) == expected
    assert [written(text) for text in (" a\xa0\n", "\u093f", r" \xf0\x9f")] == expected


def test_a_chip_can_be_pasted_into_the_search(load):
    llama = load("llama3")
    assert entries(llama, by_text(llama, written("\u093f"))[:1])[0].text == "\u093f"
