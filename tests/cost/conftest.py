from datetime import date

import pytest

from tokviz.cost import prices
from tokviz.cost.prices import Edit
from tokviz.cost.quotes import Scenario
from tokviz.cost.workload import Workload, english_requests
from tokviz.languages.corpus import Corpus, declaration
from tokviz.languages.premium import premiums

DAY = date(2025, 12, 1)
# In bytes, Russian takes twice as many as English and Chinese half as many again. In characters: 1 and 0.5.
TEXTS = {"en": ["abcd efg", "hijk"], "ru": ["абвгдежз", "ийкл"], "zh": ["一二三四", "五六"]}


@pytest.fixture
def scenario(load):
    def scenario(*sizes, names=("byt5", "chars"), shares=(0.5, 0.3, 0.2), **options):
        languages = [declaration().find(tag) for tag in TEXTS]
        texts = {language.code: rows for language, rows in zip(languages, TEXTS.values(), strict=True)}
        corpus = Corpus("tiny", "a tiny corpus", "row", 2, {one.code: one for one in languages}, texts)
        tokenizers = {name: load(name) for name in names}
        found = premiums(corpus, tokenizers)
        workload = Workload(*sizes or (1_000_000, 0, 100, 100), ruler=names[0], **options)
        english = english_requests(workload, found, tokenizers)
        return Scenario(workload, dict(zip(languages, shares, strict=True)), found, english, names)

    return scenario


def model(key="Mine", **edit):
    return prices.model(key, DAY, Edit(**edit))
