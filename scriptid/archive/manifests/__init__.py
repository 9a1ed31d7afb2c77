"""Files that name pages and hold none: METS, IIIF, and lists of paths and URLs."""
