"""See how language models cut text into tokens.

>>> import tokviz
>>> tokviz.load("llama3").encode("strawberry").pieces
['str', 'aw', 'berry']
"""

from tokviz import _moved
from tokviz.catalog import load
from tokviz.engines import Tokenizer
from tokviz.errors import TokvizError
from tokviz.tokenization import Token, Tokenization

__all__ = ["Token", "Tokenization", "Tokenizer", "TokvizError", "load"]


_moved.install()
