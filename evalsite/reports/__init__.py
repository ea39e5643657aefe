"""Tables and charts, as text, HTML, CSV, LaTeX and SVG."""
