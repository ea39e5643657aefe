"""The database, the cache and the file storage, and their faults."""
