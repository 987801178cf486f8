"""The choice of PDF engine. Importing this costs nothing."""

from collections.abc import Callable
from typing import Literal, TypeAlias

Engine: TypeAlias = Literal["auto", "latex", "typst", "none"]
Progress: TypeAlias = Callable[[int, int], None]
"""Told how much is done, and of how much."""
