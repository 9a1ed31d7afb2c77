"""The web page in which people browse and correct an index."""
