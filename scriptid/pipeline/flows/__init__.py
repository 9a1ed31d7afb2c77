"""The flow that indexes, what all flows share, and a Prefect server for users who have none."""
