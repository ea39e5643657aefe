"""Tracks that the organisers score with their own scorer. The service hands out files and runs nothing."""
