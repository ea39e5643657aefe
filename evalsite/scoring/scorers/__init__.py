"""An organiser's own scorer: its description, the cutting of its files, its runs, and its figures."""
