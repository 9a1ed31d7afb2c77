"""The text that OCR has read: how it is stored, which of it is shown, and how it is searched."""
