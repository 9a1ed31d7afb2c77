"""Finds the documents of an archive, and the pages of each document."""
