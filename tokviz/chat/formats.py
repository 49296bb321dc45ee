"""Which format or rule goes with which tokenizer."""

from collections.abc import Callable
from pathlib import Path

from tokviz.catalog import Entry, catalog, is_available, ollama, resolve, templates
from tokviz.catalog.loading import names_file
from tokviz.catalog.models import models, nearest_to, tokenizer_of
from tokviz.chat.base import ChatFormat
from tokviz.chat.llama import Llama3Format, Llama4Format
from tokviz.chat.rules import ClaudeRule, GeminiRule, OpenAIRule, Rule
from tokviz.chat.template import TemplateFormat
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.tokenization import Basis

_INSTEAD = "Choose GPT, Claude, Gemini, Llama, mistral-7b, tekken, or a model with a chat template."


def _mistral(tokenizer: Tokenizer, model: str) -> ChatFormat:
    from tokviz.chat.mistral import MistralFormat  # slow to import

    return MistralFormat(tokenizer, model)


_RULES: dict[str, type[Rule]] = {
    "o200k": OpenAIRule,
    "cl100k": OpenAIRule,
    "claude": ClaudeRule,
    "gemini": GeminiRule,
}
_FORMATS: dict[str, Callable[[Tokenizer, str], ChatFormat]] = {
    "llama3": Llama3Format,
    "llama4": Llama4Format,
    "mistral-7b": _mistral,
    "tekken": _mistral,
}


def chat_format(
    tokenizer: Tokenizer,
    origin: Entry | Path | None,
    fetch: Callable[[Entry], Path] = templates.download,
    model: str = "",
) -> ChatFormat | Rule:
    """`origin` is the tokenizer's entry, or the folder of its file. `fetch` gets a missing template.

    `model` is the name that the user gave. If it is only a tokenizer's, each request's own model stands.
    """
    name = origin.name if isinstance(origin, Entry) else ""
    model = model if model != name and tokenizer_of(model) else ""
    if tokenizer.chat_template:
        return TemplateFormat(tokenizer, tokenizer.chat_template, model)
    if isinstance(origin, Entry) and templates.may_have_template(origin):
        origin = templates.on_disk(origin) or fetch(origin)
    if isinstance(origin, Path):
        return TemplateFormat(tokenizer, templates.read(tokenizer.name, origin), model)
    if make := _FORMATS.get(name) or _RULES.get(name.partition("-")[0]):
        return make(tokenizer, model)
    if ollama.names_model(tokenizer.name):
        raise InputError(
            f"{tokenizer.name} has no Jinja chat template in its GGUF file, and tokviz cannot run Ollama's "
            "Go templates. Choose the model's Hub repo instead."
        )
    raise InputError(f"{tokenizer.name} has no chat format. {_INSTEAD}")


def origin_of(name: str) -> Entry | Path | None:
    """Where its chat template may lie. A GGUF file holds its own, so one beside it is another model's."""
    if name.lower().startswith("ollama:"):
        return None
    if not names_file(name):
        return resolve(name)
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    return None if path.suffix.lower() == ".gguf" else path.parent


def has_chat_format(entry: Entry) -> bool:
    return (
        entry.name in _FORMATS or entry.name.partition("-")[0] in _RULES or templates.may_have_template(entry)
    )


def stand_in_format(tokenizer: Tokenizer, model: str) -> Rule:
    """For an estimate, where a model's own tokenizer or format is not to be had: its rule, else OpenAI's."""
    rule = _RULES.get(tokenizer_of(model).partition("-")[0], OpenAIRule)(tokenizer, model)
    rule.basis = Basis.ESTIMATE
    return rule


def stand_in_for(model: str) -> str:
    """The tokenizer on this computer that is likeliest to count as the model's does."""
    names = filter(None, [nearest_to(model), *models().stand_ins])
    return next(name for name in names if is_available(catalog().tokenizers[name]))
