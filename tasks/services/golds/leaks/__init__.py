"""Keeps a live gold out of all that participants get."""
