"""Runs workflows: calls, gates, the journal and the report."""
