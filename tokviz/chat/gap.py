"""Why the count that a provider reported differs from the text's own."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from tokviz.catalog import catalog
from tokviz.catalog.models import tokenizer_of
from tokviz.chat.base import ChatFormat, Form
from tokviz.chat.counting import ChatCount, count_chat
from tokviz.chat.messages import BESIDES_TEXT, ChatPart, Conversation
from tokviz.chat.rules import Rule
from tokviz.errors import InputError
from tokviz.text import counted, listed

Terms = dict[str, int]
"""Parts of a count, by the words that a sentence names them with."""


def other_model(conversation: Conversation, names: Collection[str]) -> str:
    """A warning if the request names a model that none of these tokenizers is known to belong to.

    >>> other_model(Conversation((), model="gpt-4"), ["o200k"])
    'This request is for gpt-4, whose tokenizer is cl100k. Choose that to match its count.'
    """
    model = conversation.model
    own = tokenizer_of(model)
    if not model or {model, f"ollama:{model}", f"ollama:{model}:latest", own} & set(names):
        return ""
    if own:
        return f"This request is for {model}, whose tokenizer is {own}. Choose that to match its count."
    return (
        f"This request is for {model}, whose tokenizer is not known to tokviz. "
        "Another model's tokenizer gives another count."
    )


def reporter(conversation: Conversation, forms: Mapping[str, Form]) -> str | None:
    """Which of these counted for the API: the request's own model or, where it names none, the first.

    A model that tokviz does not know may be behind a tokenizer of the user's own.
    """
    model, own = conversation.model, tokenizer_of(conversation.model)
    tests: list[Callable[[str, Form], bool]] = [
        lambda name, form: not model or model in (name, form.model, name.removeprefix("ollama:")),
        lambda name, form: form.family == own,
        lambda name, form: form.family not in catalog().tokenizers and not isinstance(form, Rule) and not own,
    ]
    return next((name for test in tests for name, form in forms.items() if test(name, form)), None)


class Gap(NamedTuple):
    terms: Terms
    """What adds up to the reported count; empty if nothing known does."""
    sentence: str


def not_explained(reported: int, conversation: Conversation) -> Gap:
    """For any model but the one that reported the count: a sum that matched would do so by chance."""
    whose = conversation.model or "the first model"
    return Gap({}, f"{reported:,} is {whose}'s count, so this model's says nothing about it.")


def explain_gap(reported: int, conversation: Conversation, form: ChatFormat | Rule) -> Gap:
    """Find the known overheads that, with the text, come to exactly `reported`."""
    if reported < 0:
        raise InputError(f"A reported count cannot be negative ({reported:,}). Give the API's input tokens.")
    whole = count_chat(conversation, form)
    explanations = list(_explanations(conversation, form, whole))
    if (terms := next((terms for terms in explanations if sum(terms.values()) == reported), None)) is None:
        return Gap({}, _unexplained(reported, whole))
    sentence = f"{reported:,} is {listed([f'{name} ({size:,})' for name, size in terms.items()])}"
    missing = [name for name in explanations[0] if name not in terms]
    return Gap(terms, f"{sentence}, without {listed(missing)}." if missing else f"{sentence}.")


def _explanations(conversation: Conversation, form: ChatFormat | Rule, whole: ChatCount) -> Iterator[Terms]:
    """What a provider may have counted, the likeliest first: the whole sequence, then more, then less."""
    messages, tokenizer = conversation.messages, form.tokenizer
    text, overheads = _terms(whole)
    if isinstance(form, Rule):  # a provider counts in one way, so any other sum would be chance
        yield text | overheads
        return
    extras = {"a second start token": whole.parts[ChatPart.START]}
    extras["the host's date lines"] = len(tokenizer.ids(form.host_preamble(messages), special=True))
    for extra in _subsets({name: size for name, size in extras.items() if size}):
        yield text | overheads | extra
    for kept in reversed(list(_subsets(overheads))):
        yield text | kept
    if whole.system and (others := tuple(message for message in messages if message.open_role != "system")):
        with suppress(InputError):
            text, overheads = _terms(count_chat(replace(conversation, messages=others), form))
            yield from (text | overheads, text)


def _terms(found: ChatCount) -> tuple[Terms, Terms]:
    """What the request holds, and what its format adds."""
    parts = found.parts
    held = {"your system prompt": found.system} | {f"the {part}": parts[part] for part in BESIDES_TEXT}
    text = {"your messages' text": parts[ChatPart.TEXT] - found.system}
    text |= {name: size for name, size in held.items() if size}
    overheads = {
        "the start token": parts[ChatPart.START],
        "the template": parts[ChatPart.TEMPLATE] + parts[ChatPart.SEAMS],
        "the template's default system prompt": parts[ChatPart.DEFAULT_SYSTEM],
    }
    return text, {name: size for name, size in overheads.items() if size}


def _subsets(terms: Terms) -> Iterator[Terms]:
    for size in range(len(terms) + 1):
        yield from map(dict, combinations(terms.items(), size))


def _unexplained(reported: int, whole: ChatCount) -> str:
    excess = reported - whole.count
    if whole.error and abs(excess) <= whole.error.p90 * reported and not whole.uncounted:
        hint = f"That is within the error of the fitted rule, which is {whole.error}."
    elif excess < 0:
        hint = "Check the model, and whether the API lists cached tokens apart."
    elif whole.uncounted:
        hint = f"The rest may be what is not counted here: {listed(whole.uncounted)}."
    else:
        hint = "Look for earlier turns, or a system prompt that the host adds."
    return (
        f"No known overhead accounts for {reported:,}: it is {counted(abs(excess), 'token')} "
        f"{'more' if excess > 0 else 'fewer'} than the whole request ({whole.count:,}). {hint}"
    )
