"""One module for each part of the web page, with its addresses and its queries."""
