"""The ways in. A host carries text in and events out, and holds no rule about paradigms."""
