"""Measures paradigms on tasks with known answers, against plain replies and a majority vote."""
