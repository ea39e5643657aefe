"""Results across a phase's tracks: the overall ranking, the matrix and a team's progress."""
