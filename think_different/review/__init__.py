"""Hats on code: measured facts first, and a model's views only on top of them."""
