"""Strings, such as short answers, transcripts and summaries."""
