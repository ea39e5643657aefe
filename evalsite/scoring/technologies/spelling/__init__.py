"""Spelling checkers (Eiselen 2013)."""
