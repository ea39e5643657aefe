"""The regression that predicts a score's variance."""
