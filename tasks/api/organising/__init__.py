"""The endpoints that set a task up and run it."""
