"""How much a team may send."""
