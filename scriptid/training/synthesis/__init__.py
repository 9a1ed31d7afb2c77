"""Renders labelled lines and pages from fonts and text."""
