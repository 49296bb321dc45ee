"""Print how many of the price list's text models have each basis, by publisher and on any host."""

import re
from collections import Counter

from tokviz.catalog.entries import of_model
from tokviz.cost import prices
from tokviz.tokenization import Basis

# By the first word of a model's name, so that others' fine-tunes are left out.
PUBLISHERS = {
    "OpenAI": r"(chat)?gpt(?!-jt)|o\d|codex|computer-use|(text-)?(ada|babbage|curie|davinci)",
    "Anthropic": r"claude",
    "Google": r"gemini|gemma|palm|learnlm",
    "Mistral": r"(mi|code|dev|magi|mini)stral|[mp]ixtral|voxtral",
    "Meta": r"(code)?llama|muse",
    "Qwen": r"qwen|qwq",
    "DeepSeek": r"deepseek",
}
_PREFIXES = r"(?:[a-z-]+[.:]|databricks-|meta-|open-)*"


def bases() -> dict[str, Counter[Basis]]:
    found: dict[str, Counter[Basis]] = {publisher: Counter() for publisher in PUBLISHERS}
    for key in filter(prices.is_for_text, prices.labels()):
        name = key.rpartition("/")[2].lower()
        for publisher in [one for one in PUBLISHERS if re.match(f"{_PREFIXES}(?:{PUBLISHERS[one]})", name)][
            :1
        ]:
            entry = of_model(key)
            found[publisher][entry.basis if entry else Basis.ESTIMATE] += 1
    return found | {"All": sum(found.values(), Counter())}


def known_share(counts: Counter[Basis]) -> float:
    return 1 - counts[Basis.ESTIMATE] / counts.total()


def table() -> str:
    kinds = [basis for basis in Basis if basis is not Basis.REPORTED]
    rows = [["Publisher", *(f"`{basis}`" for basis in kinds), "Not an estimate"], ["---"] + ["---:"] * 5]
    for publisher, counts in bases().items():
        rows.append([publisher, *(f"{counts[basis]:,}" for basis in kinds), f"{known_share(counts):.0%}"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    print(table())
