"""Searchable PDFs: each scan as it is stored, with invisible text."""
