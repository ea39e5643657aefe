"""The queue of jobs, whose truth is the database."""
