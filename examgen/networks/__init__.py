"""Fully connected networks: their tables, notation, training steps and drawing."""
