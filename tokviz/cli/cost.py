"""`tokviz cost`: the Cost page's figures, as CSV."""

import argparse
import math
from collections.abc import Sequence
from datetime import date
from functools import cache, partial
from pathlib import Path

from tokviz.catalog import catalog, is_available, load, ollama, resolve
from tokviz.chat import chat_format
from tokviz.chat.base import ChatFormat
from tokviz.chat.formats import stand_in_for, stand_in_format
from tokviz.chat.rules import Rule
from tokviz.cli.chat import add_request_flags, read_decoded, read_request
from tokviz.cli.common import complain, progress_bar, writing
from tokviz.cli.languages import add_corpus, chosen_corpus
from tokviz.cost import assumptions, log, prices, report, what_if
from tokviz.cost.prices import Model
from tokviz.cost.quotes import Scenario, stand_ins_among, tokenizers_to_measure
from tokviz.cost.turns import TRANSLATABLE, count_turns, looks_foreign
from tokviz.cost.workload import SIZES, Workload, english_requests
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, TokvizError
from tokviz.exports import to_csv
from tokviz.files import Choices
from tokviz.languages.corpus import Corpus, declaration
from tokviz.languages.counts import TokenCounter, shipped
from tokviz.languages.premium import premiums
from tokviz.languages.tags import Language

_FOR_A_LOG = ("log", "models", "priced", "batch", "encoding")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, repeated = parser.add_argument, partial(parser.add_argument, action="append", default=[])
    repeated("-m", "--model", dest="models", metavar="HOST/MODEL", help="default: the request's own")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--conversation", metavar="FILE", help="a request body; - for standard input")
    source("--log", metavar="FILE", help="JSON Lines of requests with their usage, to price as they are")
    add(
        "--requests",
        type=int,
        default=1_000_000,
        metavar="N",
        help="conversations a month (default: 1000000)",
    )
    repeated("-l", "--language", dest="languages", metavar="CODE[=SHARE]", help="default: English")
    add("--priced", type=date.fromisoformat, default=date.today(), metavar="DATE", help="default: today")
    add("--turns", type=int, metavar="N", help="default: as many as the conversation has, or 1")
    add("--cache", type=float, default=0, metavar="PERCENT", help="the cache's hit rate (default: no cache)")
    add("--batch", action="store_true", help="use batch prices, where the list has them")
    add(
        "--translated",
        default="messages",
        metavar="PARTS",
        help=f"the parts in the user's language, of {','.join(TRANSLATABLE)} (default: messages)",
    )
    add("--written-in", metavar="CODE", help="the conversation's language (default: English)")
    add_corpus(parser, "flores200")
    add("--excel", type=Path, metavar="FILE", help="also write a workbook with formulas")
    add_request_flags(parser)
    sizes = parser.add_argument_group(
        "sizes", "In English tokens. A conversation takes the last two: a reply that it lacks, and reasoning."
    )
    for part in ("system", "tools", "prompt", "reply", "reasoning"):
        sizes.add_argument(
            f"--{part}-size", type=int, default=SIZES.get(part, 0), metavar="N", help="default: %(default)s"
        )


def run(options: argparse.Namespace) -> None:
    _tokenizer.cache_clear()
    if options.log:
        _price_log(options)
        return
    chat = read_request(options.conversation, options) if options.conversation else None
    own = prices.find(chat.model) if chat and chat.model else None
    models = sorted(
        _models(options.models or ([own] if own else []), options), key=lambda one: one.key != own
    )
    forms = {model.key: _format(model) for model in models} if chat else {}
    names = [*tokenizers_to_measure(models, _is_ready), *(name for name, _ in forms.values())]
    codes = [one.partition("=")[0] for one in options.languages or ()]
    asked = chosen_corpus(options.corpus or ["flores200"], Choices(options.encoding), codes)
    corpus, counters = _counters(names, asked)
    shares, written_in = (
        _shares(corpus, options.languages),
        options.written_in and corpus.find(options.written_in),
    )
    found = premiums(corpus, counters, filter(None, [corpus.default_pivot, *shares, written_in]))
    if not corpus.is_bundled:
        complain(found.caveat)
    stand_ins = stand_ins_among(found)
    workload = Workload(
        options.requests,
        options.system_size,
        options.prompt_size,
        options.reply_size,
        ruler=stand_ins[0],
        turns=options.turns,
        tools=options.tools_size,
        reasoning=options.reasoning_size,
        cache=options.cache,
        translated=list(filter(None, options.translated.split(","))),
    )
    pasted = {key: count_turns(chat, form, name) for key, (name, form) in forms.items() if chat}
    english = english_requests(workload, found, {})
    scenario = Scenario(workload, shares, found, english, stand_ins, pasted, written_in)
    quotes = [scenario.quote(model) for model in models]
    title = report.conclusion(scenario, quotes, own or "")
    if options.excel:
        from tokviz.cost.spreadsheet import excel_file

        notes = [
            title,
            found.source,
            *filter(None, assumptions.assumptions(scenario, quotes, options.priced)),
        ]
        with writing(options.excel):
            options.excel.write_bytes(excel_file(scenario, quotes, options.priced, notes))
    print(to_csv(report.records(scenario, quotes, options.priced), terminal=True), end="")
    if chat and scenario.is_taken_for_english and looks_foreign(chat):
        complain(
            "The messages are taken for English, and do not look it. Name their language with --written-in."
        )
    if own and own not in pasted:
        complain(f"The request is for {own}. Add -m {own} to price that too.")
    for line in (
        title,
        *what_if.sentences(scenario, quotes),
        *report.problems(quotes),
        *assumptions.caveats(scenario, quotes),
    ):
        complain(line)


def _price_log(options: argparse.Namespace) -> None:
    add_arguments(usual := argparse.ArgumentParser())
    for name, default in vars(usual.parse_args([])).items():
        if name not in _FOR_A_LOG and getattr(options, name) != default:
            flag = "-l" if name == "languages" else f"--{name.replace('_', '-')}"
            raise InputError(f"A log is priced as it is. Leave out {flag}.")
    with progress_bar("Reading") as progress:
        read = log.read_log(read_decoded(options.log, options.encoding), progress)
    logged = log.logged_models(read, lambda key: prices.model(key, options.priced))
    others = _models(options.models, options) if options.models else []
    with progress_bar("Counting") as progress:
        found = log.price_log(read, logged, others, lambda model: _format(model)[1], progress)
    print(to_csv(log.records(found, options.priced), terminal=True), end="")
    for line in (log.conclusion(found), *map(str, found.accuracy), *log.remarks(found)):
        complain(line)


def _models(names: Sequence[str], options: argparse.Namespace) -> list[Model]:
    if not names:
        raise InputError("Choose a model from the price list with -m, as in -m openai/gpt-5.")
    keys = {name: prices.find(name) for name in names}
    for name, key in keys.items():
        if key is None or not prices.is_for_chat(key):
            fault = "is not in the price list" if key is None else "is not a chat model"
            raise InputError(
                f"{name[:100]} {fault}. Give one such as openai/gpt-5; the Cost page lists them."
            )
    return [
        prices.model(key, options.priced, batch=options.batch) for key in dict.fromkeys(keys.values()) if key
    ]


def _shares(corpus: Corpus, given: Sequence[str]) -> dict[Language, float]:
    if not given and corpus.default_pivot:
        return {corpus.default_pivot: 1.0}
    pairs = [one.partition("=") for one in given or ["en"]]
    try:
        shares = {corpus.find(code): float(share.rstrip("%")) if sign else 1.0 for code, sign, share in pairs}
    except ValueError:
        shares = {}
    total = math.fsum(shares.values())
    if len({sign for _, sign, _ in pairs}) > 1 or not 0 < total < math.inf or min(shares.values()) < 0:
        raise InputError(
            "Give every language a share of 0 or more, as in -l en=60 -l hi=40, or give none any."
        )
    return {language: share / total for language, share in shares.items()}


@cache
def _tokenizer(name: str) -> Tokenizer | None:
    try:
        return load(name)
    except TokvizError as error:
        complain(f"{error} Until then, what needs it is an estimate.")
        return None


def _is_ready(name: str, as_stand_in: bool) -> bool:
    entry = catalog().tokenizers.get(name)
    return shipped(name) is not None or (not as_stand_in and entry is not None and is_available(entry))


def _counters(names: Sequence[str], corpus: Corpus) -> tuple[Corpus, dict[str, TokenCounter]]:
    """As on the page, a tokenizer that has no shipped counts moves all to a corpus that has texts."""
    counts = {name: shipped(name) for name in names}
    if not corpus.texts and not any(_tokenizer(name) for name in names if not counts[name]):
        return corpus, {name: one for name, one in counts.items() if one}
    return corpus if corpus.texts else declaration(), {
        name: one for name in names if (one := _tokenizer(name))
    }


def _format(model: Model) -> tuple[str, ChatFormat | Rule]:
    """With the name of its tokenizer."""
    if not (model.tokenizer and (tokenizer := _tokenizer(model.tokenizer))):
        return (name := stand_in_for(model.key)), stand_in_format(load(name), model.key)
    try:
        entry = None if ollama.names_model(model.tokenizer) else resolve(model.tokenizer)
        return model.tokenizer, chat_format(tokenizer, entry, model=model.key)
    except TokvizError:
        return model.tokenizer, stand_in_format(tokenizer, model.key)
