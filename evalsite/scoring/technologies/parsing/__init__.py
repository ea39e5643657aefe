"""Dependency parsing from raw text, scored as in the CoNLL 2018 shared task."""
