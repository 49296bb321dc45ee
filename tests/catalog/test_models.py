import pytest
import tiktoken.model

from scripts import basis_share
from tests.conftest import ROOT
from tokviz.catalog import catalog, resolve
from tokviz.catalog.entries import of_model
from tokviz.catalog.models import models, nearest_to, tokenizer_of
from tokviz.cost import prices

OWN, ASSUMED, RECONSTRUCTED = "own tokenizer", "assumed", "reconstructed"


@pytest.mark.parametrize(
    ("model", "tokenizer", "basis"),
    [
        ("GPT-4o mini", "o200k", OWN),
        ("azure/gpt-4o", "o200k", OWN),
        ("openai/gpt-4.5", "o200k", OWN),
        ("openai:o4-mini", "o200k", OWN),
        ("ft:gpt-4.1-2025-04-14:org::id", "o200k", OWN),
        ("ft:gpt-4.1-mini-2025-04-14:my.org:v2.1:id", "o200k", OWN),
        ("ft:gpt-3.5-turbo-0125:org::id", "cl100k", OWN),
        ("ft:davinci-002:org::id", "cl100k", OWN),
        ("gpt-4-1106-preview", "cl100k", OWN),
        ("gpt-5.3-codex", "o200k", OWN),
        ("codex-mini-latest", "o200k", ASSUMED),
        ("Codex", "o200k", ASSUMED),
        ("code-davinci-002", "p50k", OWN),
        ("openai/gpt-6-sol", "o200k", ASSUMED),
        ("groq/openai/gpt-oss-120b", "gpt-oss", OWN),
        ("gpt-oss:latest", "gpt-oss", OWN),
        ("Claude Sonnet 4.5", "claude-3", RECONSTRUCTED),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", "claude-3", RECONSTRUCTED),
        ("bedrock/eu.anthropic.claude-3-5-haiku-20241022-v1:0", "claude-3", RECONSTRUCTED),
        (
            "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-7",
            "claude-4.7",
            RECONSTRUCTED,
        ),
        ("claude-opus-4-5@20251101", "claude-3", RECONSTRUCTED),
        ("anthropic/claude-opus-4.8", "claude-5", RECONSTRUCTED),
        ("claude-sonnet-5", "claude-5", RECONSTRUCTED),
        ("Sonnet 4.5", "claude-3", RECONSTRUCTED),
        ("Opus 4.7", "claude-4.7", RECONSTRUCTED),
        ("claude-opus-6", "claude-5", ASSUMED),
        ("models/gemini-2.5-flash", "gemini-2.5", OWN),
        ("publishers/google/models/gemini-3-pro-preview", "gemini-2.5", OWN),
        ("vertex_ai/gemini-3.1-pro-preview", "gemini-3.5", OWN),
        ("google/gemini-3.5-flash", "gemini-3.5", OWN),
        ("gemini-3.8-flash", "gemini-3.5", ASSUMED),
        ("gemma3:4b", "gemma3", OWN),
        ("google/gemma-4-E4B-it", "gemma4", OWN),
        ("llama3.1:8b", "llama3", OWN),
        ("meta.llama3-1-70b-instruct-v1:0", "llama3", OWN),
        ("accounts/fireworks/models/llama-v3p1-8b-instruct", "llama3", OWN),
        ("@cf/meta/llama-4-scout-17b-16e-instruct", "llama4", OWN),
        ("meta-llama/Llama-3.3-70B-Instruct-Turbo", "llama3", OWN),
        ("qwen3:8b", "qwen3", OWN),
        ("qwen3.8-27b", "qwen3.5", ASSUMED),
        ("qwen2.5-coder:7b", "qwen2.5", OWN),
        ("deepseek-r1", "deepseek-r1", OWN),
        ("us.deepseek.r1-v1:0", "deepseek-r1", OWN),
        ("deepseek/deepseek-chat-v3.1", "deepseek-v3.1", OWN),
        ("deepseek-v3-0324", "deepseek-v3", OWN),
        # Named after R1, but with the vocabulary of the model that they were trained from.
        ("deepseek-r1:7b", "qwen2.5", ASSUMED),
        ("groq/deepseek-r1-distill-llama-70b", "llama3", ASSUMED),
        ("open-mistral-nemo", "tekken", OWN),
        ("mistral.mistral-7b-instruct-v0:2", "mistral-7b-v0.1", OWN),
        ("mistral-7b-instruct-v0.3", "mistral-7b", OWN),
        ("mistral-large-latest", "tekken", ASSUMED),
        ("kimi-k2p5", "kimi-k2", ASSUMED),
        ("zai-glm-5", "glm-5", OWN),
        ("phi4-mini", "phi-4-mini", OWN),
    ],
)
def test_a_model_as_people_and_hosts_spell_it(model, tokenizer, basis):
    assert (resolve(model).name, resolve(model).basis) == (tokenizer, basis)
    assert resolve(model) == catalog().tokenizers[tokenizer]


def test_openais_names_lead_where_tiktoken_leads_them():
    table = tiktoken.model.MODEL_TO_ENCODING | {
        f"{prefix}-0125".replace("--", "-"): encoding
        for prefix, encoding in tiktoken.model.MODEL_PREFIX_TO_ENCODING.items()
    }
    assert {name: resolve(name) for name in table} == {name: resolve(table[name]) for name in table}


@pytest.mark.parametrize(
    "model", ["anthropic/claude-2", "ollama:llama3", "x-ai/grok-4.7", "nous-hermes-2-mixtral-8x7b-dpo"]
)
def test_nothing_is_guessed_for_a_model_of_no_known_family(model):
    assert (tokenizer_of(model), of_model(model)) == ("", None)


def test_gemma_is_nearest_to_an_unknown_gemini_and_nothing_to_claude():
    assert (nearest_to("google/gemini-pro"), nearest_to("anthropic/claude-2")) == ("gemma3", "")


def test_every_name_in_the_tables_exists():
    table, entries = models(), catalog().tokenizers
    named = {*table.stand_ins, *table.chat_templates, *table.tokenizers, *table.assumed, *table.nearest}
    assert named <= set(entries)
    assert {*table.defaults, *table.version_1_defaults} <= set(prices.labels())
    for entry in entries.values():
        assert {resolve(name).name for name in (entry.name, *entry.aliases, *entry.models)} == {entry.name}


def test_most_priced_models_have_a_basis_and_the_docs_say_how_many():
    assert basis_share.known_share(basis_share.bases()["All"]) >= 0.85
    assert basis_share.table() in (ROOT / "docs" / "tokenizers.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        (
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "aws/regional.anthropic.claude-sonnet-4-5-20250929-v1:0",
        ),
        ("bedrock/global.anthropic.claude-opus-5", "aws/global.anthropic.claude-opus-5"),
        ("vertex_ai/gemini-2.5-flash", "google/gemini-2.5-flash"),
        ("azure/gpt-4o", "openai/gpt-4o"),  # the list says that Azure charges OpenAI's prices
        ("groq/gpt-4o", None),
    ],
)
def test_a_hosts_spelling_finds_that_hosts_price(typed, key):
    assert prices.find(typed) == key


def test_the_price_list_opens_on_current_models_under_their_publishers_names():
    labels = prices.labels()
    assert (labels["openai/o4-mini"], labels["openai/gpt-4o-mini"]) == (
        "o4-mini (OpenAI)",
        "GPT-4o mini (OpenAI)",
    )
    order = list(labels)
    assert (
        order.index("anthropic/claude-sonnet-5") < order.index("openai/gpt-4o") < order.index("azure/phi-4")
    )
    assert [key for key in order if key.startswith("anthropic/")][-1] == "anthropic/claude-v1"
