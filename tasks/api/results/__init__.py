"""The endpoints that rank and compare systems."""
