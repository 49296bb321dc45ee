"""Suggestions for 100,000 characters of each kind of text, against one encode by the same tokenizers.

Only the parts that a rewrite changes are counted again, in a second thread. So with the quickest tokenizer
alone and no second core free, JSON Lines and the mixed prompt come close to the limit.
"""

import json
import random
import textwrap
from collections.abc import Iterator, Mapping
from functools import partial

import tokviz
from benchmarks.figures import Figure, in_turns
from benchmarks.samples import sized
from tokviz.languages.corpus import declaration
from tokviz.shorten import suggest

LENGTH = 100_000
MODELS = {
    "o200k": ["o200k"],
    "o200k, Claude and Llama 4": ["o200k", "claude-5", "llama4"],
}


def samples() -> dict[str, str]:
    corpus, draw = declaration(), random.Random(0)
    english, french = (corpus.text(corpus.find(name).code) for name in ("English", "French"))
    words = french.split()

    def records(length: int) -> str:
        rows = [
            {
                "id": at,
                "name": " ".join(draw.sample(words, 3)),
                "price": draw.randrange(9999) / 100,
                "new": at % 3 == 0,
            }
            for at in range(length // 96)
        ]
        return json.dumps(rows, indent=2)

    wrapped = "\n\n".join(textwrap.fill(line, 70) for line in english.replace("fi", "ﬁ").splitlines())
    table = "| name     | price |\n|----------|-------|\n| tea      | 3     |"
    odds = f"{table}\n\n<p>Cafe\u0301   cafÃ©\u200b</p>\n\n"
    return {
        "prose": sized(english, LENGTH),
        "JSON": records(LENGTH),
        "JSON Lines": "\n".join(map(json.dumps, json.loads(records(LENGTH * 5 // 4)))),
        "HTML": sized(
            "".join(f'<div>\n  <p class="a">{line}</p>\n</div>\n' for line in english.splitlines()), LENGTH
        ),
        "text from a PDF": sized(wrapped, LENGTH),
        "a prompt that takes every rewrite": f"{odds}{records(LENGTH // 2)}\n\n{sized(wrapped, LENGTH // 2)}",
    }


def encode(text: str, tokenizers: Mapping[str, tokviz.Tokenizer]) -> None:
    for tokenizer in tokenizers.values():
        tokenizer.encode(text)


def measure() -> Iterator[Figure]:
    for models, names in MODELS.items():
        tokenizers = {name: tokviz.load(name) for name in names}
        for kind, text in samples().items():
            once, all_of_it = in_turns(
                partial(encode, text, tokenizers), partial(suggest, text, tokenizers), rounds=15
            )
            yield Figure(f"Suggestions for {kind}, {models}", all_of_it, "ms", once, "one encode", 10)
