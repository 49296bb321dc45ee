import pytest

from tokviz.catalog import catalog
from tokviz.catalog.models import models, nearest_to, tokenizer_of
from tokviz.cost.prices import labels


@pytest.mark.parametrize(
    ("model", "tokenizer"),
    [
        ("openai/gpt-4o-mini", "o200k"),
        ("azure/gpt-4", "cl100k"),
        ("groq/openai/gpt-oss-120b", "gpt-oss"),
        ("aws/meta.llama3-1-70b-instruct-v1:0", "llama3"),
        ("fireworks/llama-v3p1-8b-instruct", "llama3"),
        ("together/meta-llama/Llama-4-Scout-17B-16E-Instruct", "llama4"),
        ("groq/llama2-70b-4096", "llama2"),
        ("mistral/mistral-nemo", "tekken"),
        ("together/mistralai/Mixtral-8x22B-Instruct-v0.1", "mistral-7b"),
        ("groq/qwen/qwen3-32b", "qwen3"),
        ("fireworks/deepseek-r1-0528", "deepseek-v3"),
        ("fireworks/gemma-3-27b-it", "gemma3"),
        # As a request to Ollama or to Mistral names them.
        ("llama3.1:8b", "llama3"),
        ("llama3.2", "llama3"),
        ("qwen3:8b", "qwen3"),
        ("gemma3:4b", "gemma3"),
        ("gpt-oss:20b", "gpt-oss"),
        ("smollm2:135m", "smollm2"),
        ("open-mistral-nemo", "tekken"),
        # Near in name, but with another vocabulary or one that is not known.
        ("groq/deepseek-r1-distill-llama-70b", ""),
        ("together/mistralai/Mistral-7B-Instruct-v0.1", ""),
        ("together/Qwen/Qwen3.5-9B", ""),
        ("together/codellama/CodeLlama-34b-Instruct-hf", ""),
        ("google/gemma-2-27b-it", ""),
        ("google/gemini-2.5-flash", ""),
        ("anthropic/claude-haiku-4-5", ""),
    ],
)
def test_a_model_has_its_own_tokenizer_or_none(model, tokenizer):
    assert tokenizer_of(model) == tokenizer


def test_gemma_is_nearest_to_gemini_and_nothing_to_claude():
    assert (nearest_to("google/gemini-2.5-flash"), nearest_to("google/claude-opus-4-5")) == ("gemma3", "")


def test_every_name_in_the_map_exists():
    table = models()
    named = {*table.stand_ins, *table.chat_templates, *table.tokenizers, *table.nearest}
    assert named <= set(catalog().tokenizers)
    assert set(table.defaults) <= set(labels())
