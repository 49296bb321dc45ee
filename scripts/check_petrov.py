"""Check `--as-is --joined` on FLORES-200 against every total that Petrov and others published in 2023.

Usage: python -m scripts.check_petrov REFERENCE_FOLDER. It takes several minutes.
"""

import sys
from pathlib import Path

import tokviz
from scripts import reference
from tokviz.languages.premium import premiums


def main(folder: Path) -> int:
    corpus, wrong = reference.corpus(folder, "flores200"), 0
    for name in reference.PETROV_COLUMNS:
        published = reference.petrov_totals(folder, name)
        found = premiums(corpus, {name: tokviz.load(name)}, as_is=True, joined=True)
        counted = {row.language.code: row.tokens for row in found.rows}
        differing = [code for code in published if counted.get(code) != published[code]]
        for code in differing:
            print(f"{name}: {code} is {counted.get(code)}, and was published as {published[code]}")
        print(
            f"{name}: {len(published) - len(differing)} of {len(published)} totals match; "
            f"English {counted['eng_Latn']:,}, Shan {counted['shn_Mymr']:,}",
            flush=True,
        )
        wrong += len(differing)
    return min(wrong, 1)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
