"""Ranked lists of documents, as in retrieval."""
