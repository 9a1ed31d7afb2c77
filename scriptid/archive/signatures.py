"""What a file's first bytes say it is, whatever its name says."""

import re

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "GIF": rb"GIF8[79]a",
    "PPM": rb"P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s",
    "djvu": rb"AT&TFORM",
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "tar": rb".{257}ustar|\x1f\x8b|BZh\d1AY|\xfd7zXZ",
    "pdf": rb".{0,1024}?%PDF-",  # readers allow junk before the header
    "json": rb"(\xef\xbb\xbf)?\s*\{",
    "xml": rb"(\xef\xbb\xbf)?\s*<",
}
_PATTERNS = {kind: re.compile(signature, re.DOTALL) for kind, signature in _SIGNATURES.items()}
# These are named as Pillow names them.
IMAGE_KINDS = frozenset(kind for kind in _SIGNATURES if kind.isupper())


def kind_of(head: bytes) -> str | None:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.match(head)), None)
