"""The processes that run jobs and read files: how they start, and what holds them to their limits."""
