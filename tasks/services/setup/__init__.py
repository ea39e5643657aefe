"""A task and its parts, as organisers set them up."""
