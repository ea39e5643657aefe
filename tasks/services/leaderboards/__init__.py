"""Ranking the scored submissions, and reading the result."""
