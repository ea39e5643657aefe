"""What the technologies share whose answers are labels."""
