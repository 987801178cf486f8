"""All that the commands do, as functions. `examgen` itself offers them by name."""
