"""Documents laid out as LaTeX, Typst, HTML or plain text, and compiled to PDF."""
