"""Paradigms written as data: hat collections in the YAML format of the Ralph orchestrator."""
