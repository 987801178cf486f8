"""One problem: its givens, steps, parts and wording, as its type sets them out."""
