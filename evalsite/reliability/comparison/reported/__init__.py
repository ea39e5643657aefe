"""Scores from papers, which come without counts."""
