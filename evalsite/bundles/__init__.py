"""Turns a competition bundle of Codabench or CodaLab into a task file. Nothing in it is run."""
