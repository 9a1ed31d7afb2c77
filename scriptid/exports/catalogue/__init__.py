"""Compares catalogue records with what the pages show, and writes the scripts into them."""
