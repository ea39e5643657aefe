"""Regression and probabilities, whose answers are numbers."""
