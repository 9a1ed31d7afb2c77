"""Compares catalogue records with what the pages show."""
