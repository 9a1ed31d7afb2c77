"""What a run does on its workers: list pages, analyse them and commit the results."""
