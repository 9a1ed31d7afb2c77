"""Fetches pages and opens them."""
