"""Shows a turn's events in a terminal, a pipe or as JSON lines."""
