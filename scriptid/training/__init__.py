"""Render labelled pages, train the shipped model on them, and evaluate models."""
