"""MARC 21 and MARCXML. A file is cut into pieces, and a record is changed only where it must be.

pymarc's own readers stop at the first damaged record, and its writers tidy every field.
"""
