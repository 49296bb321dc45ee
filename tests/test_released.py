"""A program written against a release keeps working. `scripts/record_api.py` wrote the list at 220a387."""

import inspect
import re
from importlib import import_module
from operator import attrgetter

from tests.conftest import ROOT


def takes(value, arguments):
    """Whether it can still be called with the fewest arguments, and with all by place and by name."""
    released = inspect.signature(eval(f"lambda {arguments}: None")).parameters.values()
    named = [one for one in released if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    placed = [one.name for one in named if one.kind is not one.KEYWORD_ONLY]
    signature = inspect.signature(value)
    needed = [one for one in named if one.default is one.empty]
    try:
        for given in (needed, named):
            by_place = [one.name for one in given if one.kind is one.POSITIONAL_ONLY]
            signature.bind(*by_place, **{one.name: 0 for one in given if one.name not in by_place})
    except TypeError:
        return False
    return list(signature.parameters)[: len(placed)] == placed


def test_every_released_name_still_imports_and_takes_its_arguments():
    broken, module = [], None
    for line in (ROOT / "tests" / "released_api.txt").read_text().splitlines():
        if not line.startswith(" "):
            module = import_module(line)
            continue
        name, arguments = re.fullmatch(r"  ([\w.]+)(?:\((.*)\))?", line).groups()
        try:
            value = attrgetter(name)(module)
        except AttributeError:
            broken.append(f"{module.__name__}.{name} is gone")
        else:
            if arguments is not None and not takes(value, arguments):
                broken.append(f"{module.__name__}.{name} no longer takes ({arguments})")
    assert broken == []


def test_the_adapters_give_what_the_release_gave(load):
    llama, mistral, bert = load("llama3"), load("mistral-7b"), load("bert")
    on_tiktoken, on_sentencepiece, in_words, index = (
        import_module(f"tokviz.{name}")
        for name in (
            "explain.on_tiktoken",
            "explain.on_sentencepiece",
            "explain.settings_in_words",
            "analysis.vocabulary.index",
        )
    )
    assert on_tiktoken.split(llama, "it's 1234") == [(0, 2), (2, 4), (4, 5), (5, 8), (8, 9)]
    assert on_tiktoken.trace(llama, "strawberry").ids == llama.encoding.encode("strawberry")
    assert on_sentencepiece.trace_bpe(mistral, "▁berries").ids == mistral.processor.encode("berries")
    assert "lowercases" in in_words.normalizing(bert) and in_words.normalizing(llama) == []
    assert index.meaning(bert, 1996) == b" the" and not index.has_entries(load("chars"))
    assert import_module("tokviz.analysis.premium").MOST_LOST == 0.1
    assert import_module("tokviz.analysis.audit.sentences").MOST_LOST == 0.01
