"""What every layer uses: errors, limits, and numbers as people type and read them."""
