"""The council, which `hats` runs at `deep`: the hats debate a decision, and the user makes it."""
