"""From a system's documents to its interval and flag."""
