"""Reliability studies, plans and the model library."""
