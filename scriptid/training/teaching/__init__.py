"""Adapts a model to a user's labelled pages, without PyTorch."""
