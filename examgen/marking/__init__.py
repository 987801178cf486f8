"""Judging typed answers against a key."""
