"""What a run does to pages: analyse them and commit the results."""
