"""One module for each OCR engine."""
