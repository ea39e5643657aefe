"""What every reader shares: files as users hand them over, archives, and values held in memory."""
