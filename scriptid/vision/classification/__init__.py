"""Gives lines their script, orientation and kind of writing."""
