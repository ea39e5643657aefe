"""How a corpus falls into documents and units."""
