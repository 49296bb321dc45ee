"""What Pipeline and Lessons both show: a word's way to its tokens, or a text's to its patches."""

from tokviz.engines import Tokenizer
from tokviz.engines.base import Entropies
from tokviz.engines.bpe import BpeTrace
from tokviz.engines.pre_tokens import PreToken
from tokviz.engines.wordpiece import WordPieceTrace
from tokviz.pipeline.words import NoSteps, Steps, excerpt, trace
from tokviz.text import counted
from tokviz.ui.common import components, page, settings
from tokviz.ui.common.chips import is_right_to_left
from tokviz.ui.common.diagrams import lattice, matches, merge_tree
from tokviz.ui.common.settings import Setting
from tokviz.ui.common.stepper import Diagram

LONGEST_QUOTE = 30
MOST_BITS = 6.0
FIXED_GROUP = 4


def show(
    tokenizer: Tokenizer,
    word: PreToken,
    text: str,
    at: int,
    *,
    key: str,
    name: str = "",
    buttons: tuple[str, str] = ("Back", "Next"),
) -> Steps | NoSteps:
    """Returns what it drew. A wide picture is scrolled to the place `at`. `name` is for the sentence."""
    steps, source = trace(tokenizer, word), text[word.start : word.end] or word.text
    page.answer(sentence(tokenizer, source, word, steps, at - word.start, name))
    if isinstance(steps, NoSteps):
        page.notice(page.by_model(steps.reason), "warning" if steps.untraceable else "note")
    elif word.tokens:
        view = {
            "name": tokenizer.name,
            "backwards": is_right_to_left(source),
            "focus": (at - word.start) / len(source),
            "buttons": buttons,
        }
        components.mount("pipeline/stepper", vars(diagram(tokenizer, steps)) | view, key=f"stepper-{key}")
    return steps


def patches(text: str, entropies: Entropies, threshold: Setting[float], *, key: str) -> None:
    """The browser redraws them as the threshold is dragged, and says where it was left."""
    data = {
        "text": text,
        "backwards": is_right_to_left(text),
        "bits": entropies.bits.tolist(),
        "threshold": entropies.threshold if threshold.get() < 0 else threshold.get(),
        "most": MOST_BITS,
        "group": FIXED_GROUP,
    }
    components.mount(
        "pipeline/entropy",
        data,
        key=f"entropy-{key}",
        on_message=lambda message: threshold.set(threshold.parse([str(message["threshold"])])),
    )


def threshold_setting(param: str) -> Setting[float]:
    """Below zero, it is the tokenizer's own."""
    return settings.number(param, -1.0, -1.0, MOST_BITS)


def diagram(tokenizer: Tokenizer, steps: Steps) -> Diagram:
    if isinstance(steps, BpeTrace):
        return merge_tree(tokenizer, steps)
    return matches(tokenizer, steps) if isinstance(steps, WordPieceTrace) else lattice(tokenizer, steps)


def sentence(
    tokenizer: Tokenizer, source: str, word: PreToken, steps: Steps | NoSteps, at: int = 0, name: str = ""
) -> str:
    """Of a long word, it quotes the part around the place `at`."""
    part = excerpt(source.strip(" ") or source, at, LONGEST_QUOTE)
    quoted = f"“{'…' * (part.start > 0)}{part.text}{'…' * (part.end < part.whole_length)}”"
    name, tokens = name or tokenizer.name, counted(len(word.tokens), "token")
    if not word.tokens:
        return f"{name} drops {quoted}: its vocabulary has nothing for it."
    if isinstance(steps, NoSteps):
        return f"{name} makes {tokens} of {quoted}."
    if isinstance(steps, BpeTrace):
        if steps.whole is not None:
            return f"{name} takes {quoted} straight from its vocabulary, as 1 token."
        return f"{name} makes {tokens} of {quoted} in {counted(len(steps.steps), 'merge')} (BPE)."
    if isinstance(steps, WordPieceTrace):
        if steps.failed:
            return f"{name} cannot spell {quoted}, so the whole word is unknown (WordPiece)."
        return f"{name} makes {tokens} of {quoted} by longest match (WordPiece)."
    return f"{name} makes {tokens} of {quoted} by the best path (Unigram)."
