"""What the default and the classic method find, and how often the intervals of each hold."""
