"""Reads one page: pixels and regions in, lines of text out. It knows no index and no folder."""
