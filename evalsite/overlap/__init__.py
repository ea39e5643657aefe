"""Recognises a gold in another file by the overlap of their items and answers. It reads only bytes."""
