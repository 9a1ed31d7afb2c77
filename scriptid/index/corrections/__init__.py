"""People's corrections: how they are stored, and how they override a model."""
