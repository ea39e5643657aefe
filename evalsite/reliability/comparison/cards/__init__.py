"""Cards: a system's grouped counts on a corpus that stays with its owner."""
