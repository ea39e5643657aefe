"""What every request passes through: limits, turns and the log."""
