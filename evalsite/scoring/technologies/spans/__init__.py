"""Stretches of text, given by their character offsets."""
