"""The files in which software keeps its translations.

`formats.read_strings` reads one, and `pairing.pair_files` makes a project's into a parallel corpus.
"""
