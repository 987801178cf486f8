"""Exam problems for neural-network courses: generated, solved, printed and marked."""
