"""A submission, from its upload to its scores."""
