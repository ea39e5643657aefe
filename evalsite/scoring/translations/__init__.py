"""Reads translations that come with structure."""
