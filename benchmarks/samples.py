"""Running text of any length, for the benchmarks."""

from functools import cache

from tokviz.languages.corpus import declaration


@cache
def prose(language: str, length: int) -> str:
    """The UDHR in one language, repeated to the length."""
    corpus = declaration()
    return sized(corpus.text(corpus.find(language).code) + "\n", length)


def sized(sample: str, length: int) -> str:
    return (sample * (length // len(sample) + 1))[:length]
