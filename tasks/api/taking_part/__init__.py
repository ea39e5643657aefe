"""The endpoints that participants use."""
