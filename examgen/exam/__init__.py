"""An exam: its file, the drawing of variants, and the key."""
