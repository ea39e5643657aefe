"""Users' files: storing them, zipping them, and reading them apart from the web process."""
