"""The endpoints of reliability studies and the model library."""
