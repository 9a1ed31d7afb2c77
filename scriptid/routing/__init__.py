"""What is made from an index: work lists, OCR, exports and the catalogue check."""
