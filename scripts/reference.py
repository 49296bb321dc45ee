"""The reference data that the project checks itself against, and may not hold."""

import csv
import tarfile
import tempfile
from pathlib import Path

from tokviz.files.corpora import from_folder
from tokviz.languages.corpus import Corpus

# The columns of Petrov, La Malfa, Torr and Bibi (2023) whose tokenizers are in the catalog.
PETROV_COLUMNS = {"cl100k": "cl100k_base", "gpt2": "GPT-2", "xlm-r": "XLM-RoBERTa", "byt5": "ByT5"}


def corpus(reference: Path, name: str) -> Corpus:
    """`flores200` or `ntrex128`, from its archive."""
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(reference / f"{name}.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
        return from_folder(Path(scratch))


def petrov_totals(reference: Path, tokenizer: str) -> dict[str, int]:
    """The published totals, by FLORES-200 code."""

    def rows(name: str) -> list[dict[str, str]]:
        lines = (reference / "petrov2023" / name).read_text(encoding="utf-8").splitlines()
        return list(csv.DictReader(lines, skipinitialspace=True))

    codes = {row["Language"]: row["FLORES-200 code"] for row in rows("flores_language_map.csv")}
    published = rows("tokenization_lengths.csv")
    return {codes[row["Language"]]: int(row[PETROV_COLUMNS[tokenizer]]) for row in published}
