"""The Cost page's three jobs, each on its usual input and on ten times that."""

import json
from collections.abc import Callable, Iterator
from datetime import date

import tokviz
from benchmarks.figures import Figure, Work, tenfold
from tokviz.catalog import resolve
from tokviz.catalog.models import models
from tokviz.chat import chat_format, count_chat, parse_chat
from tokviz.cost import prices, report
from tokviz.cost.context import truncations
from tokviz.cost.quotes import Scenario, Workload, english_requests
from tokviz.languages.corpus import declaration, flores200
from tokviz.languages.counts import shipped
from tokviz.languages.premium import premiums


def pricing(scale: int) -> Work:
    names = ["llama3", "llama4", "tekken"]
    counters = {name: counts for name in names if (counts := shipped(tokviz.load(name)))}
    corpus, workload, day = flores200(), Workload(10**6, 400, 300, 250, ruler="llama3"), date.today()
    shares = dict.fromkeys(list(corpus.languages.values())[: 20 * scale], 1 / (20 * scale))

    def work() -> object:
        found = premiums(corpus, counters, [corpus.find("en"), *shares])
        scenario = Scenario(workload, shares, found, english_requests(workload, found, {}), names)
        quotes = [scenario.quote(prices.model(key, day)) for key in models().defaults]
        return report.records(scenario, quotes, day)

    return work


def cutting(scale: int) -> Work:
    tokenizer, corpus = tokviz.load("llama3"), declaration()
    text = corpus.text(corpus.find("Hindi").code) * scale
    return lambda: truncations(tokenizer.encode(text), 1024)


def chatting(name: str) -> Callable[[int], Work]:
    def prepare(scale: int) -> Work:
        form, corpus = chat_format(tokviz.load(name), resolve(name)), declaration()
        texts = (list(corpus.segments(corpus.find("en").code)) * scale)[: 20 * scale + 1]
        roles = ("user", "assistant")
        source = json.dumps([{"role": roles[i % 2], "content": text} for i, text in enumerate(texts)])
        return lambda: count_chat(parse_chat(source), form)

    return prepare


def measure() -> Iterator[Figure]:
    jobs = {
        "Cost: three models in 200 languages": (pricing, "20 languages"),
        "Context: ten Hindi Declarations cut three ways": (cutting, "one"),
        **{
            f"Chat: 201 messages, {name}": (chatting(name), "21 messages")
            for name in ("llama3", "mistral-7b", "smollm2")
        },
    }
    for work, (prepare, usual) in jobs.items():
        yield from tenfold(work, prepare(1), prepare(10), usual, rounds=5)
