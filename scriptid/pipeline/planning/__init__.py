"""Compares an archive with its index, and says what a run has to do. It writes to neither.

Each step is a function from relations to relations: `state` reads the index, `listing` settles what
the archive holds, `identity` says which scan each page is, and `plan` what it still needs.
"""
