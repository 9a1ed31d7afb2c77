"""Compares the text that an archive already has with the scripts in its images. It runs no OCR."""
