"""Reads images of lines with Tesseract's LSTM models, but without its library.

On the 40 pages of docs/ocr.md, reading took 73 s of CPU through tesserocr and 40 s this way, with
as few errors. ONNX Runtime runs the networks faster, and the library hides their probabilities.

`traineddata` takes a model's file apart, and `network` gives each letter's probability at each
place. `beam` finds the likeliest texts, and `spelling` chooses among them. `model` joins all these.
"""
