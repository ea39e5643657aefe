"""Part-of-speech tags, or any one label for each token."""
