import json

import pytest

from tests.cost.conftest import model
from tokviz.catalog import resolve
from tokviz.chat import chat_format
from tokviz.cost import log
from tokviz.errors import InputError, LimitError
from tokviz.tokenization import Basis

HINDI = "आपका कार्ड बंद कर दिया गया है"


def entry(billed, cached=0, roles=("user",), name="gpt-4o"):
    usage = {
        "prompt_tokens": billed,
        "completion_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": cached},
    }
    return {
        "request": {"model": name, "messages": [{"role": role, "content": "Hello"} for role in roles]},
        "response": {"choices": [{"message": {"role": "assistant", "content": HINDI}}], "usage": usage},
    }


@pytest.fixture
def priced(load):
    def priced(entries, *others):
        read = log.read_log("\n".join(map(json.dumps, entries)))
        form = lambda one: chat_format(load(one.tokenizer), resolve(one.tokenizer), model=one.key)  # noqa: E731
        return log.price_log(read, log.logged_models(read, model), others, form)

    return priced


def test_a_log_worked_by_hand(priced, load):
    """“Hello” is a request of 8 tokens for GPT-4o, and of 11 for Llama 3."""
    llama = model(input=1, cached=0.5, write=2, output=3, tokenizer="llama3")
    found = priced([entry(8), entry(8, cached=4), entry(10)], llama)
    assert found.accuracy == [("GPT-4o (OpenAI)", Basis.OWN, 3, 26, 24, 0, pytest.approx(0.16))]
    billed, other = found.costs
    assert billed.total * 10**6 == pytest.approx(22 * 2.5 + 4 * 1.25 + 300 * 10)
    output = 300 * len(load("llama3").ids(HINDI)) / len(load("o200k").ids(HINDI))
    assert other.total * 10**6 == pytest.approx(5.5 * 0.5 + 27.5 * 2 + output * 3)


def test_what_a_model_cannot_take_is_named(priced):
    small = model("Small", input=0.1, output=0.1, tokenizer="o200k", context=110)
    mistral = model("Strict", input=1, output=1, tokenizer="tekken")
    found = priced([entry(8), entry(13, roles=("user", "assistant"))], small, mistral)
    assert [(one.label, one.basis, one.problem) for one in found.costs[1:]] == [
        ("Strict", Basis.ESTIMATE, ""),
        ("Small", Basis.OWN, "1 request over the context of 110 tokens"),
    ]
    assert "Strict is cheapest: an estimated $" in log.conclusion(found)


def test_a_request_without_usage_is_priced_by_its_reply_and_named(priced, load):
    bare = entry(0)
    found = priced([bare], model(input=0, output=10**6, tokenizer="o200k"))
    assert [one.total for one in found.costs] == [len(load("o200k").ids(HINDI))]
    assert "for lack of a usage or a model: 1 request" in next(log.remarks(found))


def test_a_log_as_people_save_it():
    entries = [entry(8), entry(9, name="gpt-5\u2028")]
    lines = [json.dumps(one, ensure_ascii=False) for one in entries]
    clean = log.read_log("\n".join(lines)).chats
    exported = "\r".join(lines).replace('tokens": 8', 'tokens": "8"').replace(": 100", ": 100.0")
    for text in ("\ufeff" + "\r\n\r\n".join(lines) + "\r\n", json.dumps(entries, indent=2), exported):
        assert log.read_log(text).chats == clean
    assert log.read_log(f"{lines[0]}\n\n{{}}\n{lines[1][:-9]}").skipped.keys() == {3, 4}


def test_a_log_with_nothing_or_too_much_is_refused():
    with pytest.raises(InputError, match=r"holds no request\. Line 1: It is not JSON"):
        log.read_log("time,model\n1,gpt-4o")
    with pytest.raises(LimitError, match="100,000"):
        log.read_log("{}\n" * 100_001)


def test_the_command_gives_the_costs_and_the_errors(run, load):
    load("o200k")
    outcome = run(
        "cost", "--log", "-", "-m", "gpt-4o-mini", "--priced", "2025-12-01", stdin=json.dumps(entry(10))
    )
    assert [line.split(",")[4] for line in outcome.out.splitlines()] == ["cost_usd", "0.001025", "6.1e-05"]
    assert "8 input tokens counted and 10 billed" in outcome.err


def test_the_same_model_costs_what_was_billed(priced):
    """Despite a failed request, an embedding, history that the provider kept, and one read from a cache."""
    claude = "claude-sonnet-4-5"
    kept = entry(20_000, name=claude)
    kept["request"]["previous_response_id"] = "resp_1"
    entries = [
        entry(8, name=claude),
        entry(8, 4, name=claude),
        kept,
        entry(0),
        entry(8, name="text-embedding-3-small"),
    ]
    found = priced(entries, model(f"anthropic/{claude}"))
    assert found.costs[1].total == pytest.approx(found.costs[0].total)
    assert found.log.skipped.keys() == {4, 5}
