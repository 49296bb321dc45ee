"""What is in a text: characters, normal forms, findings and escapes, and a clean copy.

An `Inspection` works out all of it for one text, each part on first use.
"""

from tokviz.unicode.cleaning import clean
from tokviz.unicode.findings import find
from tokviz.unicode.inspection import Inspection

__all__ = ["Inspection", "clean", "find"]
