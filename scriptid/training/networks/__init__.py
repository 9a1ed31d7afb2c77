"""Trains, calibrates and exports the shipped networks, with PyTorch."""
