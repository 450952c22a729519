"""Code review: rules measure the code, and a model may then discuss what they found."""
