"""A conversation: `/think`, `auto` and the history. It knows no terminal."""
