"""Trains the shipped model from nothing: `make model`. docs/training.md describes the stages."""
