"""Named entities and chunks."""
