"""Searchable PDFs: each scan as it is stored, with invisible text. Start at `document`.

Here a "sheet" is a page of a PDF, as pikepdf has it, and a "page" is the index's record of one.
"""
