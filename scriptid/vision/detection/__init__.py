"""Finds a page's text lines."""
