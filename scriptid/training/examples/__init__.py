"""What the networks learn from: windows of lines, and crops of pages, with their labels."""
