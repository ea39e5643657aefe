"""A league table of systems, from one model of all their scores on all corpora."""
