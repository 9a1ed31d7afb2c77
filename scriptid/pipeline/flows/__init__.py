"""The Prefect flows, and a server for users who have none."""
