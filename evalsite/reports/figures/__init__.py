"""Figures for a paper. Each is drawn once, and given out as SVG or PDF."""
