"""The arithmetic of metrics that several technologies share."""
