"""The Cost page's jobs, each on its usual input and on ten times that, and a log against its encoding.

tokviz encodes a repeated text only once, so a log of very short requests would show a higher ratio.
"""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from datetime import date

import tokviz
from benchmarks.figures import Figure, Work, in_turns, tenfold
from tokviz.catalog import resolve
from tokviz.catalog.models import models
from tokviz.chat import chat_format, count_chat, parse_chat
from tokviz.chat.base import ChatFormat
from tokviz.chat.rules import Rule
from tokviz.cost import log, prices, report
from tokviz.cost.context import truncations
from tokviz.cost.quotes import Scenario
from tokviz.cost.workload import Workload, english_requests
from tokviz.languages.corpus import declaration, flores200
from tokviz.languages.counts import shipped
from tokviz.languages.premium import premiums
from tokviz.paths import asset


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


def logged(requests: int, turns: int) -> tuple[str, list[str]]:
    """A log of the page's example, with turns of the UDHR's English after it. Also all the texts in it.

    Each conversation is logged at each of its turns, and every turn's text is new.
    """
    example, corpus = json.loads(asset("conversation.json").read_text("utf-8")), declaration()
    articles, rng = corpus.segments(corpus.find("en").code), random.Random(1)
    lines: list[str] = []
    texts: list[str] = []
    messages: list[dict[str, str]] = []
    for number in range(requests):
        asked, reply = (f"{number}. {rng.choice(articles)}" for _ in range(2))
        messages = [
            *(messages if number % turns else example["messages"][:1]),
            {"role": "user", "content": asked},
        ]
        answer = {"role": "assistant", "content": reply}
        response = {
            "choices": [{"message": answer}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 70},
        }
        request = {"model": "gpt-5", "messages": messages, "tools": example["tools"]}
        lines.append(json.dumps({"request": request, "response": response}))
        messages = [*messages, answer]
        texts += json.dumps(example["tools"]), *(message["content"] for message in messages)
    return "\n".join(lines), texts


def log_against_encoding(about: str, turns: int, keys: Sequence[str] = ()) -> Iterator[Figure]:
    (text, texts), day = logged(10_000, turns), date.today()
    others = [prices.model(key, day) for key in keys]
    encoders = [tokviz.load(name) for name in dict.fromkeys(["o200k", *(one.tokenizer for one in others)])]

    def form(model: prices.Model) -> ChatFormat | Rule:
        return chat_format(tokviz.load(model.tokenizer), resolve(model.tokenizer), model=model.key)

    def work() -> object:
        read = log.read_log(text)
        return log.price_log(read, log.logged_models(read, lambda key: prices.model(key, day)), others, form)

    def encode() -> None:
        for encoder in encoders:
            for one in texts:
                encoder.ids(one)

    baseline, taken = in_turns(encode, work, rounds=3)
    yield Figure(f"A log of 10,000 requests, {about}", taken, "ms", baseline, "its bare encoding", 3)


def measure() -> Iterator[Figure]:
    jobs = {
        "Cost: four models in 200 languages": (pricing, "20 languages"),
        "Context: ten Hindi Declarations cut three ways": (cutting, "one"),
        **{
            f"Chat: 201 messages, {name}": (chatting(name), "21 messages")
            for name in ("llama3", "mistral-7b", "smollm2")
        },
    }
    for work, (prepare, usual) in jobs.items():
        yield from tenfold(work, prepare(1), prepare(10), usual, rounds=5)
    yield from log_against_encoding("of one turn each, on its own model", 1)
    yield from log_against_encoding("in conversations of five turns, on its own model", 5)
    others = ("openai/gpt-5.4-mini", "groq/meta-llama/llama-4-maverick-17b-128e-instruct")
    yield from log_against_encoding("the same, on GPT-5.4 mini and Llama 4 too", 5, others)
