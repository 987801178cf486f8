"""A format-neutral document: text with inline maths, tables, figures and lines of working."""
