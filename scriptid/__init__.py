"""Find the writing system of every page, block and line in an archive of scans."""
