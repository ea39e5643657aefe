"""A leaderboard's gold: its versions, and what participants get of it."""
