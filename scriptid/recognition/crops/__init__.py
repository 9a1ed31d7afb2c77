"""What passes between a page and an engine: images of lines, and the words read in them."""
