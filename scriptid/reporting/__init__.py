"""An overview of an index as one HTML file, for readers who run no commands."""
