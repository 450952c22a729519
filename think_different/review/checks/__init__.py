"""Each module here finds one family of defects in a parsed file, in every language."""
