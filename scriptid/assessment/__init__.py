"""How often a model is wrong on an archive, and whether a new one is better."""
