"""The built-in problem types, one a file."""
