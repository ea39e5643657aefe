"""Grammar and style checkers, scored against M2 annotations."""
