"""Compares an archive with its index, and says what a run has to do."""
