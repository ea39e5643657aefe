"""Saved and published models, which apply without their corpus."""
