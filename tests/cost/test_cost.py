import unicodedata
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from genai_prices import Usage

from tests.cost.conftest import DAY, model
from tokviz.cost import assumptions, prices, report
from tokviz.cost.prices import Edit
from tokviz.cost.quotes import Basis, Scenario, ranked
from tokviz.cost.workload import Workload, english_requests
from tokviz.errors import InputError
from tokviz.languages.corpus import flores200
from tokviz.languages.counts import shipped
from tokviz.languages.premium import premiums


def costs(quote):
    return [line.cost and round(line.cost.value, 2) for line in quote.lines]


def test_a_scenario_worked_by_hand(scenario):
    """GPT-4o's prices are $2.50, $1.25 cached and $10. The system prompt: 200 × 2.5 + 800 × 1.25 = 1,500.

    The rest in English: 400 × 2.5 + 250 × 10 = 3,500. So a million requests cost $5,000, $8,500 and $6,750.
    """
    plan = scenario(123_457, 1000, 400, 250, system_cached=80)
    quote = plan.quote(model("openai/gpt-4o", tokenizer="byt5"))
    assert costs(quote) == [308.64, 314.82, 166.67]
    assert (round(quote.total.value, 2), round(quote.extra, 2)) == (790.12, 172.84)
    assert report.conclusion(plan, [quote]) == (
        "GPT-4o (OpenAI) costs $790 a month for these 3 languages, 28% more than all in English."
    )


def test_a_scenario_worked_from_flores_by_the_publishers_own_code(load, unpacked):
    import tiktoken
    from llama_models.llama3.tokenizer import Tokenizer

    load("o200k")
    shares = {"eng_Latn": "0.4", "hin_Deva": "0.25", "tam_Taml": "0.2", "vie_Latn": "0.15"}
    encoders = {"o200k": tiktoken.get_encoding("o200k_base"), "llama3": Tokenizer.get_instance().model}

    def tokens(name, code):
        files = unpacked("flores200").rglob(f"{code}.dev*")
        lines = [line for file in files for line in file.read_text("utf-8").split("\n")]
        return Decimal(sum(len(encoders[name].encode(unicodedata.normalize("NFC", line))) for line in lines))

    def by_hand(name, fresh, cached, output):
        scale, total = tokens(name, "eng_Latn") / tokens("o200k", "eng_Latn"), 0
        for code, share in shares.items():
            own = tokens(name, code) / tokens("o200k", "eng_Latn")
            request = scale * (200 * fresh + 600 * cached) + own * (300 * fresh + 450 * output)
            total += request * Decimal(share) * 2_500_000 / 10**6
        return total.quantize(Decimal("0.01"))

    mix = {flores200().find(code): float(share) for code, share in shares.items()}
    found = premiums(flores200(), {name: shipped(load(name)) for name in encoders}, mix)
    workload = Workload(2_500_000, 800, 300, 450, system_cached=75)
    plan = Scenario(workload, mix, found, english_requests(workload, found, {}), list(encoders))
    for key, expected in {
        "openai/gpt-4o-mini": by_hand("o200k", *map(Decimal, ("0.15", "0.075", "0.6"))),
        "groq/llama-3.3-70b-versatile": by_hand("llama3", *map(Decimal, ("0.59", "0.59", "0.79"))),
    }.items():
        total = plan.quote(model(key)).total
        assert f"{total.value:.2f}" == str(expected)
        assert total.low < total.value < total.high


def test_a_tier_goes_by_the_request_and_never_the_month(scenario):
    sonnet = model(
        "anthropic/claude-sonnet-4-5", tokenizer="byt5", context=1_000_000
    )  # $3, or $6 past 200,000
    assert costs(scenario(10**9, 0, 100, 0).quote(sonnet)) == [150_000, 180_000, 90_000]
    assert costs(scenario(10, 0, 120_000, 0).quote(sonnet)) == [1.8, 4.32, 1.08]  # only Russian passes it
    assert model("anthropic/claude-sonnet-4-5", input=1).price(300_000, 0, 0) == 0.3


def test_a_missing_price_is_never_zero(scenario):
    plan = scenario()
    quotes = [plan.quote(model(key)) for key in ("google/gemma-3", "openai/text-embedding-3-small", "Mine")]
    assert [costs(quote) for quote in quotes] == [[None] * 3] * 3
    assert not ranked(quotes)
    assert "(no output price)" in list(report.problems(quotes))[1]
    assert {row["cost_usd"] for row in report.records(plan, quotes, DAY)} == {None}
    assert plan.quote(model(input=0, output=0)).total.value == 0  # unless the user says so


def test_without_a_cached_price_cached_input_pays_in_full():
    assert model(input=2, output=0).price(1_000_000, 500_000, 0) == 2
    assert model(input=2, cached=1, output=0).price(1_000_000, 500_000, 0) == 1.5
    assert model(cached=1, output=3).price(0, 0, 1_000_000) == 3


def test_prices_go_by_date_and_by_the_dearest_hour():
    assert [prices.model("openai/o3", day).rate("input") for day in (date(2025, 5, 1), DAY)] == [10, 2]
    assert model("deepseek/deepseek-chat").rate("input") == 0.27
    assert "peak hours" in assumptions.price_notes(model("deepseek/deepseek-chat"))


def test_every_listed_model_has_its_own_label_and_the_packages_own_price():
    assert len(set(prices.labels().values())) == len(prices.labels())
    for found in map(model, prices.labels()):
        if found.missing_price(1, 1):
            continue
        for prompt in (100.5, *((found.tier_start, found.tier_start + 1) if found.tier_start else ())):
            usage = Usage(input_tokens=prompt, cache_read_tokens=50.25, output_tokens=10)
            expected = float(found.prices.calc_price(usage)["total_price"])
            assert found.price(prompt, 50.25, 10) == pytest.approx(expected, rel=1e-12), found.key


def test_a_language_that_cannot_be_encoded_has_no_price(scenario):
    t5 = model(input=1, output=1, tokenizer="t5")
    quote = scenario(names=("byt5", "t5")).quote(t5)
    assert (quote.lines[2].cost, quote.lines[2].problem, quote.total) == (None, "cannot encode", None)
    assert scenario(names=("byt5", "t5"), shares=(1, 0, 0)).quote(t5).total


def test_a_request_over_the_context_has_no_price(scenario):
    quote = scenario().quote(model(input=1, output=1, tokenizer="byt5", context=300))
    assert costs(quote) == [100, None, 60]
    assert list(report.problems([quote])) == ["Mine is not ranked (Russian: over the context of 300 tokens)."]
    small = model(input=1, output=1, tokenizer="byt5", context=8192)
    assert scenario(1, 0, 6000, 6000, shares=(1, 0, 0)).quote(small).total is None


def test_an_unknown_tokenizer_gives_a_range_and_never_one_figure(scenario):
    plan = scenario()
    quote = plan.quote(model("anthropic/claude-haiku-4-5"))  # $1 and $5: $600 in English
    assert (quote.total.low, quote.total.high) == pytest.approx((600 * 0.9, 600 * 1.4))
    assert "an estimated $540 to $840 a month" in report.conclusion(plan, [quote])
    assert {row["basis"] for row in report.records(plan, [quote], DAY)} == {"estimate"}
    rival = plan.quote(model(input=2.5, output=2.5, tokenizer="byt5"))
    assert "probably cheapest" in report.conclusion(plan, [quote, rival])
    assert "Too close to call against Mine" in report.conclusion(plan, [quote, rival])


def test_an_estimate_is_centred_on_the_nearest_tokenizer_if_that_is_at_hand(scenario):
    gemini = model("google/gemini-2.5-flash")
    assert (gemini.nearest, scenario().quote(gemini).tokenizer) == ("gemma3", "chars")
    assert scenario().quote(replace(gemini, nearest="byt5")).tokenizer == "byt5"


def test_reported_counts_replace_the_estimate(scenario):
    english, russian, chinese = (language.tag for language in scenario().shares)
    reported = {english: (200, 100), russian: (500, 300)}
    quote = scenario().quote(model(input=1, output=1, reported=reported))
    assert [line.basis for line in quote.lines] == [Basis.REPORTED, Basis.REPORTED, Basis.ESTIMATE]
    assert costs(quote)[:2] == [150, 240]
    assert quote.lines[2].cost[1:] == pytest.approx((30, 90))  # the reported English, times 0.5 to 1.5
    quote = scenario().quote(model(input=1, output=1, reported=reported | {chinese: (50, 50)}))
    assert (quote.is_estimate, quote.total) == (False, pytest.approx((410, 410, 410)))


def test_each_tokenizer_counts_the_same_english(scenario):
    assert scenario(1, "café", "naïve", "").english == {"byt5": (5, 6, 0), "chars": (4, 5, 0)}
    assert scenario(1, 3, 30, 0, unit="words").english["byt5"] == (12, 120, 0)  # 12 bytes in 3 words


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ((-1, 0, 1, 1), "Requests a month must be a number from 0"),
        ((10**13, 0, 1, 1), "1,000,000,000,000"),
        ((1, 0, -5, 1), "size of the input"),
        ((1, 0, 1, float("nan")), "size of the output"),
    ],
)
def test_impossible_inputs_are_refused(sizes, message):
    with pytest.raises(InputError, match=message):
        Workload(*sizes)


def test_nothing_and_a_great_deal_get_an_answer(scenario):
    def sentence(*sizes):
        plan = scenario(*sizes)
        return report.conclusion(plan, [plan.quote(model(input=1, output=1, tokenizer="byt5"))])

    assert "nothing to pay" in sentence(0, 1, 1, 1)
    assert "no tokens to price" in sentence(1, 0, 0, 0)
    assert "$140,000,000,000,000 a month" in sentence(10**12, 0, 10**8, 0)
    assert "$0.0000014 a month" in sentence(1, 0, 1, 0)
    with pytest.raises(InputError, match="input price"):
        Edit(input=-1)
