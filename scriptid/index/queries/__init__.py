"""Reads an index: rows, counts and comparisons."""
