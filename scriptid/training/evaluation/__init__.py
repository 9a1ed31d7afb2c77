"""Measures a model against labels."""
