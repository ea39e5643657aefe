"""Creating and updating a task from its task file."""
