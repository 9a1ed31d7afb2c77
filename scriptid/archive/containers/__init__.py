"""Lists ZIP and TAR files, and opens their members in place."""
