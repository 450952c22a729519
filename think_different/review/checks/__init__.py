"""Each module here finds one family of faults in a `Code`, in every language."""
