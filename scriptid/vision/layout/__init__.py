"""Arranges lines into blocks, words and reading order."""
