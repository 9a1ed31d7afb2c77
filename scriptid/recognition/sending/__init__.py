"""Sends pages on: to a server that a route names, and to the routes for unreadable pages."""
