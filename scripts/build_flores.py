"""Build `assets/corpora/flores200/`: each sentence's size and token count, in NFC, and none of its text.

Usage: python -m scripts.build_flores REFERENCE_FOLDER [TOKENIZER ...]. By default it counts with every
catalog entry that has been loaded from its source, and with the tests' copies of those that have not. That
takes about half an hour.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import tokviz
from scripts import reference
from scripts.fetch_test_data import CACHE
from tokviz.catalog import catalog
from tokviz.languages import tags
from tokviz.languages.corpus import FORMAT
from tokviz.languages.counts import Counts, Sizes, count_apart, counts_file, sizes
from tokviz.languages.tags import Language

# Those that Unicode's locale data does not name, or does not tell apart.
NAMES = {
    "acm_Arab": "Mesopotamian Arabic",
    "acq_Arab": "Ta’izzi-Adeni Arabic",
    "ajp_Arab": "South Levantine Arabic",
    "apc_Arab": "North Levantine Arabic",
    "azb_Arab": "South Azerbaijani",
    "cjk_Latn": "Chokwe",
    "fuv_Latn": "Nigerian Fulfulde",
    "hne_Deva": "Chhattisgarhi",
    "kbp_Latn": "Kabiyè",
    "pbt_Arab": "Southern Pashto",
    "quy_Latn": "Ayacucho Quechua",
    "taq_Latn": "Tamasheq",
    "taq_Tfng": "Tamasheq (Tifinagh)",
    "twi_Latn": "Twi",
}
COPIES = ("qwen3.json", "gemma3.json", "deepseek-v3.json", "gguf/gemma-4.gguf")
UNCOUNTED = ("treebank", "opennmt", "patches")
"""The formats that no model is priced in, so that the UDHR will do."""
TAGS = {"pbt_Arab": "ps"}


def language(code: str) -> Language:
    parts = tags.parts(TAGS.get(code, code))
    assert parts, code
    name = NAMES.get(code) or tags.english_name(*parts)
    return Language(code, name, tags.tag_of(*parts), parts[1], tags.own_name(*parts[:2]))


def write_languages(codes: Sequence[str], length: int) -> None:
    listed = [asdict(one) for one in tags.by_code(map(language, codes)).values()]
    content = json.dumps({"format": FORMAT, "length": length, "languages": listed}, ensure_ascii=False)
    path = counts_file("sizes").with_name("languages.json")
    path.write_text(content.replace(' {"code"', '\n{"code"') + "\n", encoding="utf-8", newline="\n")


def write_arrays(key: str, rows: Sequence[Counts] | Sequence[Sizes], **more: Any) -> None:
    columns = zip(rows[0]._fields, zip(*rows, strict=True), strict=True)
    arrays = {field: np.array(column, dtype=np.uint16) for field, column in columns}
    np.savez_compressed(counts_file(key), **{"format": FORMAT, **arrays, **more})


def main(folder: str, *names: str) -> None:
    corpus = reference.corpus(Path(folder), "flores200")
    texts = [corpus.segments(code) for code in corpus.languages]
    write_languages(list(corpus.languages), corpus.length)
    write_arrays("sizes", [sizes(segments) for segments in texts])
    entries = [entry for entry in catalog().tokenizers.values() if entry.format not in UNCOUNTED]
    own = [entry.name for entry in entries if entry.verified and entry.counts not in catalog().tokenizers]
    loaded = map(tokviz.load, names or [*own, *(str(CACHE / file) for file in COPIES)])
    for fingerprint, tokenizer in {tokenizer.fingerprint: tokenizer for tokenizer in loaded}.items():
        counts = [count_apart(tokenizer, segments) for segments in texts]
        write_arrays(fingerprint, counts, pattern=tokenizer.file_variant)
        print(f"{tokenizer.name}: {sum(int(count.tokens.sum()) for count in counts):,} tokens", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
