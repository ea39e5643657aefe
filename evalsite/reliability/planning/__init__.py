"""How much data a tolerance needs."""
