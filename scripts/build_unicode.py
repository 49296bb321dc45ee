"""Build `assets/unicode/ranges.json` from fontTools' copy of two tables, which spares users its 36 MB."""

import json

from fontTools.unicodedata import Blocks, Scripts, script_name

from tokviz.character_data import FORMAT
from tokviz.paths import asset


def contents() -> str:
    tables = {
        "format": FORMAT,
        "scripts": [Scripts.RANGES, Scripts.VALUES],
        "script_names": {code: script_name(code) for code in Scripts.NAMES},
        "blocks": [Blocks.RANGES, [name.replace("_", " ") for name in Blocks.VALUES]],
    }
    return json.dumps(tables, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    asset("unicode", "ranges.json").write_text(contents(), encoding="utf-8", newline="\n")
