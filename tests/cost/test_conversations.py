"""Conversations of several turns: priced by hand, in what-ifs, and in a spreadsheet."""

import csv
import io
import json
import random
import shutil
import subprocess
import zipfile
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from genai_prices import Usage
from python_calamine import CalamineWorkbook

from tests.cost.conftest import DAY, model
from tests.support import BODIES, MARKUP, TOOL, with_call
from tokviz.catalog import resolve
from tokviz.chat import chat_format, count_chat, parse_chat
from tokviz.cost import assumptions, count_turns, prices, report, what_if
from tokviz.cost.spreadsheet import excel_file
from tokviz.cost.turns import INPUT, exchanges
from tokviz.errors import InputError, LimitError

ENGLISH = {"shares": (1, 0, 0)}


def in_a_batch(key):
    return prices.model(key, date(2026, 12, 1), prices.Edit(tokenizer="byt5"), batch=True)


def test_a_pasted_conversation_worked_by_hand(run, load):
    """GPT-4o: $2.50 a million tokens in, $1.25 from the cache, $10 out. Frames are 4, and 3 to reply."""
    import tiktoken

    load("o200k")
    texts = [
        "Answer as a bank's clerk.",
        "I lost my card.",
        "I have frozen it.",
        "When is the new one due?",
        "In a week.",
    ]
    system, first, reply, second, last = (
        len(tiktoken.get_encoding("o200k_base").encode(one)) for one in texts
    )
    roles = ["system", "user", "assistant", "user", "assistant"]
    body = json.dumps([{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)])
    turn_1 = (4 + system) + (4 + first) + 3
    turn_2 = turn_1 + (4 + reply) + (4 + second)
    for hits in (Decimal(0), Decimal("0.8")):
        read = hits * (system + turn_1)
        millionths = (turn_1 + turn_2 - read) * Decimal("2.5") + read * Decimal("1.25") + (reply + last) * 10
        flags = f"-m openai/gpt-4o --conversation - --requests 1234567 --priced {DAY} --cache {hits * 100}"
        header, _, total = (
            line.split(",") for line in run("cost", *flags.split(), stdin=body).out.splitlines()
        )
        found = dict(zip(header, total, strict=True))
        assert f"{float(found['cost_usd']):.2f}" == f"{millionths * 1234567 / 10**6:.2f}"
        assert f"{float(found['year_usd']):.2f}" == f"{millionths * 1234567 * 12 / 10**6:.2f}"
        assert Decimal(found["conversation_usd"]) == millionths / 10**6


def test_sizes_with_a_cache_reasoning_and_the_batch_discount_worked_by_hand(scenario):
    """Sonnet 4.5 in a batch: $1.50 in, $0.15 read, $1.875 written, $7.50 out. Russian doubles the messages.

    English sends 1,600, 1,900 and 2,200 tokens. Of those, 1,500, 1,600 and 1,900 were sent before, and 90% of
    that is read: 4,500. The other 1,200 are written. It gets 3 x (200 + 50) back:
        4,500 x 0.15 + 1,200 x 1.875 + 750 x 7.5 = 8,550
    Russian sends 1,700, 2,300 and 2,900, and reads 90% of 1,500 + 1,700 + 2,300. It gets 3 x (400 + 50):
        4,950 x 0.15 + 1,950 x 1.875 + 1,350 x 7.5 = 14,523.75
    """
    plan = scenario(
        200_000, 1000, 100, 200, shares=(0.75, 0.25, 0), turns=3, tools=500, reasoning=50, cache=90
    )
    quote = plan.quote(in_a_batch("anthropic/claude-sonnet-4-5"))
    assert round(quote.total.value, 2) == round(0.15 * 8550 + 0.05 * 14523.75, 2) == 2008.69
    parts = quote.breakdown(200_000)
    assert (sum(parts.values()), parts["reasoning"]) == pytest.approx((quote.total.value, 0.2 * 150 * 7.5))


def test_each_turn_costs_what_the_price_lists_own_code_says(scenario):
    rng = random.Random(3)
    for key in ("anthropic/claude-sonnet-4-5", "google/gemini-2.5-pro", "perplexity/sonar-deep-research"):
        system, prompt, reply, reasoning = (rng.randrange(1, 60) * 1000 for _ in range(4))
        plan = scenario(1, system, prompt, reply, turns=6, reasoning=reasoning, cache=100, **ENGLISH)
        expected, before = 0, system
        for turn in range(6):
            sent = system + prompt + turn * (prompt + reply)
            usage = Usage(
                input_tokens=sent,
                cache_read_tokens=before,
                cache_write_tokens=sent - before,
                output_tokens=reply + reasoning,
                output_reasoning_tokens=reasoning,
            )
            expected, before = expected + model(key).prices.calc_price(usage)["total_price"], sent
        found = plan.quote(model(key, tokenizer="byt5", context=10**7)).total
        assert found.value == pytest.approx(float(expected), rel=1e-12), key


def test_only_the_chosen_parts_are_translated(scenario):
    def russian(*parts):
        plan = scenario(10**6, 1000, 100, 10, shares=(0, 1, 0), tools=10_000, translated=parts)
        return plan.quote(model(input=1, output=1, tokenizer="byt5")).total.value

    assert [russian(), russian("messages"), russian("system", "tools")] == pytest.approx(
        [11_110, 11_220, 22_110]
    )
    with pytest.raises(InputError, match="no part 'prompt'"):
        russian("prompt")


def test_a_model_without_a_batch_price_says_so(scenario):
    quote = scenario().quote(in_a_batch("groq/llama-3.3-70b-versatile"))
    assert quote.total == scenario().quote(model("groq/llama-3.3-70b-versatile", tokenizer="byt5")).total
    assert "no batch price" in next(assumptions.caveats(scenario(), [quote]))


@pytest.mark.parametrize("turns", [1, 5, 30])
def test_each_language_runs_out_at_its_own_turn(scenario, turns):
    """With its output, turn n takes 1,000 + 400 n in English, 800 n in Russian and 600 n in Chinese."""
    quote = scenario(1, 1000, 100, 300, turns=turns).quote(
        model(input=1, output=1, tokenizer="byt5", context=5000)
    )
    assert [line.runs_out for line in quote.lines] == [11, 6, 7]
    assert (quote.total is None) is (turns == 30)


@pytest.mark.parametrize("name", ["gpt-5", "claude-sonnet-4-5", "llama4", "tekken", "smollm2"])
def test_each_turns_input_is_the_count_of_that_request(load, name):
    messages = [
        *with_call("a"),
        {"role": "assistant", "content": "Yes."},
        {"role": "user", "content": "Thanks"},
    ]
    entry = resolve(name)
    form = chat_format(load(entry.name), entry, model=name)

    def request(count):
        return parse_chat(json.dumps({"system": "Be brief.", "messages": messages[:count], "tools": [TOOL]}))

    found = count_turns(request(5), form, name)
    assert found.tokens[:, INPUT].sum(axis=1) == pytest.approx(
        [count_chat(request(n), form).count for n in (1, 3, 5)]
    )
    assert found.lacks_reply
    assert found.tokens.min() >= 0


def test_turns_are_found_whatever_a_conversation_begins_and_ends_with():
    def turns(roles, **more):
        messages = [{"role": role, "content": "x"} for role in roles.split()]
        found = exchanges(parse_chat(json.dumps({"messages": messages, **more})))
        return [(len(request.messages), len(reply)) for request, reply in found]

    assert turns("system assistant user assistant assistant") == [(3, 2)]
    assert turns("user assistant user") == [(1, 1), (3, 0)]
    assert turns("user assistant", continue_final_message=True) == [(2, 0)]
    assert turns("user", response={"choices": [{"message": {"role": "assistant", "content": "y"}}]}) == [
        (1, 1)
    ]
    assert turns("system") == [(1, 0)]
    with pytest.raises(LimitError, match="501 turns"):
        turns("user assistant " * 501)


def rows(run, body, *flags):
    outcome = run("cost", "--conversation", "-", "--priced", DAY, *flags, stdin=json.dumps(body))
    return [
        row for row in csv.DictReader(io.StringIO(outcome.out)) if row["language"] == "total"
    ], outcome.err


@pytest.mark.parametrize(
    "content",
    [
        [],
        [{"type": "text", "text": "Hello."}],
        [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hello."}],
    ],
)
def test_a_logged_usage_gives_the_output(run, content):
    """“Hi” is a request of 8 tokens, at $3 a million, and output is $15."""
    response = {"role": "assistant", "content": content, "usage": {"input_tokens": 8, "output_tokens": 3000}}
    (total,), _ = rows(run, {"model": "claude-sonnet-4-5", "input": "Hi", "response": response})
    assert float(total["cost_usd"]) == 8 * 3 + 3000 * 15


def test_a_model_that_never_reasons_is_not_charged_for_it(run, load):
    load("o200k")
    usage = {"input_tokens": 7, "output_tokens": 2010, "output_tokens_details": {"reasoning_tokens": 2000}}
    totals, _ = rows(run, {"model": "gpt-5", "input": "Hi", "usage": usage}, "-m", "gpt-4o", "-m", "gpt-5")
    assert [(row["model_id"], float(row["reasoning_usd"])) for row in totals] == [
        ("openai/gpt-5", 20_000),
        ("openai/gpt-4o", 0),
    ]


def test_further_turns_of_an_agent_cost_about_what_pasting_them_would(run):
    def total(pasted):
        asked, called, result = with_call("a")
        steps = [called | {"tool_calls": called["tool_calls"] * 3}, *[result] * 3] * pasted
        body = {"model": "claude-sonnet-4-5", "messages": [asked, *steps[:-3]]}
        return float(rows(run, body, "--turns", 20)[0][0]["cost_usd"])

    assert total(10) == pytest.approx(total(20), rel=0.05)


def test_an_unknown_context_is_warned_of_by_the_longest_turn(scenario):
    """Russian doubles it. Chinese, which comes last, adds only half."""
    plan = scenario(1, 0, 5000, 0)
    quote = plan.quote(model(input=1, output=1, tokenizer="byt5"))
    assert "about 10,000 tokens, which may not fit Mine" in next(assumptions.caveats(plan, [quote]))


def test_the_command_warns_as_the_page_does(run):
    body = {"model": "gpt-4o", "input": "मेरा कार्ड खो गया है " * 1000}
    _, said = rows(run, body, "-m", "groq/llama-3.3-70b-versatile", "-l", "hi")
    assert "do not look it" in said
    assert "Add -m openai/gpt-4o" in said
    assert "the list gives no context size" in said


def test_the_cheapest_model_changes_where_the_totals_cross(scenario):
    """n turns send 100 n² tokens and get 100 n. At $1 and $20 against $3 and $9, those cross at 5.5 turns."""
    plan = scenario(10**6, 0, 100, 100, turns=3, **ENGLISH)
    models = (
        model("Long", input=1, output=20, tokenizer="byt5"),
        model("Short", input=3, output=9, tokenizer="byt5"),
    )
    assert list(what_if.sentences(plan, list(map(plan.quote, models)))) == [
        "Long is cheapest from 6 turns.",
        "Short stays cheapest at any cache hit rate.",
    ]
    # Of 10 turns' 10,000 tokens, 8,100 were sent before. Free reads make up the $9,000 at 37.04%.
    plan = replace(plan, workload=replace(plan.workload, turns=10))
    models = models[0], model("Short", input=3, cached=0, output=9, tokenizer="byt5")
    assert list(what_if.sentences(plan, list(map(plan.quote, models)))) == [
        "Short is cheapest up to 5 turns.",
        "Short is cheapest from a cache hit rate of 38%.",
    ]


def test_the_assumptions_are_ranked_by_their_effect(scenario):
    plan = scenario(10**6, 4000, 100, 200, shares=(0.6, 0.4, 0))
    effects = what_if.effects(plan, plan.quote(model(input=1, cached=0.6, output=2, tokenizer="byt5")))
    assert [(one.assumption, round(one.dollars, 6)) for one in effects] == [
        ("More turns (1.25 on average, +25%)", 0.25 * (4000 + 1.4 * (400 + 2 * 200))),
        ("A longer system prompt (+25%)", 1000),
        ("A cache hit rate of 25%", -400),
        ("Longer replies (+25%)", 140),
        ("More Russian (50% of traffic)", 50),
        ("Longer messages from users (+25%)", 35),
    ]


def recalculated(data, folder, changes):
    """The Summary sheet from LibreOffice, after some cells have been typed over."""
    import openpyxl

    if not (soffice := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    (file := folder / "cost.xlsx").write_bytes(data)
    book = openpyxl.load_workbook(file)  # which drops the values that were stored with the formulas
    for (sheet, cell), value in changes.items():
        book[sheet][cell] = value
    book.save(file)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    subprocess.run(
        [soffice, profile, "--headless", "--convert-to", "ods", "--outdir", folder, file], check=True
    )
    return CalamineWorkbook.from_path(folder / "cost.ods")


def test_the_workbook_recalculates_to_the_pages_total(scenario, tmp_path):
    def priced(requests, cache, shares, price):
        plan = scenario(
            requests, 150_000, 9000, 7000, shares=shares, turns=4, reasoning=70, cache=cache, system_cached=10
        )
        models = [
            model(f"={MARKUP}", input=price, cached=0.1, write=price, output=4, tokenizer="chars"),
            model("anthropic/claude-sonnet-4-5", tokenizer="byt5", context=10**6),  # it passes a tier
            model("x-ai/grok-4-0709", context=10**6),
            model("No price", tokenizer="byt5"),
        ]
        return plan, list(map(plan.quote, models))

    data = excel_file(*priced(1000, 0, (0.5, 0.5, 0), 1), DAY, ["A note."])
    shares = {("Summary", f"B{14 + row}"): share for row, share in enumerate((2, 3, 5))}
    traffic = {("Summary", "B4"): 4321, ("Summary", "B5"): 0.6, ("Prices", "C2"): 3, ("Prices", "F2"): 3}
    book = recalculated(data, tmp_path, shares | traffic)
    plan, quotes = priced(4321, 60, (0.2, 0.3, 0.5), 3)
    *totals, unpriced = book.get_sheet_by_name("Summary").to_python()[7:11]
    for row, quote in zip(totals, quotes, strict=False):
        month = quote.total.value
        assert row[:4] == [quote.model.label, *map(pytest.approx, (month / 4321, month, 12 * month))]
    assert unpriced[1:6] == ["no price"] * 5
    stored = CalamineWorkbook.from_filelike(io.BytesIO(excel_file(plan, quotes, DAY, [])))
    assert stored.get_sheet_by_name("Summary").to_python()[9][4:6] == pytest.approx(quotes[2].total[1:])
    header, *rows = book.get_sheet_by_name("Cost").to_python()
    for row, record in zip(rows[:12], report.records(plan, quotes, DAY), strict=False):
        for column in ("requests", "cost_usd", "extra_usd"):
            assert row[header.index(column)] == pytest.approx(record[column], abs=1e-5)
    with zipfile.ZipFile(tmp_path / "cost.xlsx") as saved:
        assert b"$#,##0.00" in saved.read("xl/styles.xml")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Choose a model"),
        ("-m gpt-nothing-9x", "not in the price list"),
        ("-m openai/text-embedding-3-small", "not a chat model"),
        ("-m gpt-4o -l en=1 -l hi", "Give every language a share"),
        ("-m gpt-4o -l en=-1", "Give every language a share"),
        ("-m gpt-4o -l en=many", "Give every language a share"),
        ("-m gpt-4o -l Elvish", "Elvish"),
        ("--log - --cache 50", "Leave out --cache"),
        ("-m gpt-4o --turns 0", "from 1 to 500 turns"),
        ("-m gpt-4o --cache 101", "from 0 to 100"),
        ("-m gpt-4o --priced soon", "--priced"),
        ("-m gpt-4o --excel no/such/folder.xlsx", "Cannot write"),
    ],
)
def test_the_command_refuses_in_one_line(run, flags, message):
    status, out, err = run("cost", *flags.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_the_command_prices_the_requests_own_model_by_default(run):
    outcome = run("cost", "--conversation", "-", stdin=json.dumps(BODIES["anthropic"]))
    assert outcome.out.splitlines()[1].startswith(
        "Claude Sonnet 4.5 (Anthropic),anthropic/claude-sonnet-4-5,"
    )
