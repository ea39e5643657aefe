"""Head to head on one leaderboard, and boards across corpora."""
