"""Comparisons of systems that were scored on different corpora."""
