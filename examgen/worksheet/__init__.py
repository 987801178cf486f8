"""Named steps over earlier names, and all that is computed from such a graph."""
