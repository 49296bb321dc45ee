from tokviz.files.sources import Source
from tokviz.files.table import Choices, Table


def is_translation_file(source: Source, encoding: str) -> bool:
    return False


def open_strings(source: Source, choices: Choices) -> Table:
    raise NotImplementedError
