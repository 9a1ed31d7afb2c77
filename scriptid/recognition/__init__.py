"""OCR: routes pages to engines by script, and runs them."""
