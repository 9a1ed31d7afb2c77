"""Bytes and listings, from a disk, an object store or a web server."""
