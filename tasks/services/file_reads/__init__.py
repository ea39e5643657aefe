"""Reading users' files: apart from the web process, in turns, and outside any write transaction."""
