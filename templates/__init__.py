"""Jinja layouts, one folder an output format."""
