"""One upload for several tracks."""
