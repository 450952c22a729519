"""Measures paradigms on tasks with known answers, beside no paradigm and a plain vote."""
