"""How far the premiums of the Declaration and of NTREX agree with FLORES-200's, as a Markdown table.

Usage: python -m scripts.compare_corpora REFERENCE_FOLDER
"""

import sys
from pathlib import Path

import pandas as pd

import tokviz
from scripts import reference
from tokviz.languages.corpus import Corpus, declaration, flores200
from tokviz.languages.premium import premiums

TOKENIZERS = ("o200k", "cl100k", "llama3", "mistral-7b", "xlm-r")


def paired(corpus: Corpus, name: str) -> pd.DataFrame:
    """The premiums of the languages that a corpus and FLORES-200 both have, in the same script."""
    tokenizers = {name: tokviz.load(name)}
    benchmark = premiums(flores200(), tokenizers)
    # Where several of FLORES's languages lead to one translation, the first in its order is kept.
    twins = {
        twin: language
        for language in reversed(benchmark.languages)
        if (twin := corpus.match(language.tag)) and twin != corpus.english and "-x-" not in language.tag
    }
    other = premiums(corpus, tokenizers, twins)
    pairs = [(benchmark.get(name, own).premium, other.get(name, twin).premium) for twin, own in twins.items()]
    return pd.DataFrame(pairs, columns=["flores", "other"], dtype=float).dropna()


def main(folder: Path) -> None:
    print("| Corpus | Tokenizer | Languages | Rank correlation | Median difference | Nine in ten within |")
    print("| --- | --- | --: | --: | --: | --: |")
    for title, corpus in (("Declaration", declaration()), ("NTREX", reference.corpus(folder, "ntrex128"))):
        for name in TOKENIZERS:
            pairs = paired(corpus, name)
            correlation = pairs["flores"].rank().corr(pairs["other"].rank())
            apart = (pairs["other"] / pairs["flores"] - 1).abs()
            figures = f"{len(pairs)} | {correlation:.2f} | {apart.median():.0%} | {apart.quantile(0.9):.0%}"
            print(f"| {title} | `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
