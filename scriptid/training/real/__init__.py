"""Reads the real lines and pages that are trained on, beside the rendered ones."""
