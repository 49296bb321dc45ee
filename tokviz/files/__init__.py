r"""Users' files into texts. `open_files` takes any uploads or paths: files, folders and zips.

>>> po = Upload("de.po", b'msgid "Save"\nmsgstr "Speichern"\n')
>>> [list(file.texts()) for file in open_files([po, Upload("note.html", b"<p>Fish &amp; chips")]).files]
[['Speichern'], ['Fish & chips']]

A file gives its `texts`, its `table`, or itself as one `document`. `corpora.read_corpus` pairs translations.
"""

from tokviz.files.documents import Document
from tokviz.files.folders import Skipped
from tokviz.files.reading import SUFFIXES, File, Files, Kind, open_files, open_table
from tokviz.files.sources import Source, Upload, read_lines
from tokviz.files.table import SEPARATORS, Choices, Format, Row, Table

__all__ = [
    "SEPARATORS",
    "SUFFIXES",
    "Choices",
    "Document",
    "File",
    "Files",
    "Format",
    "Kind",
    "Row",
    "Skipped",
    "Source",
    "Table",
    "Upload",
    "open_files",
    "open_table",
    "read_lines",
]
