"""What a file is: by its extension before it is opened, and by its first bytes after that."""

import re
from functools import cache

from scriptid.archive import formats
from scriptid.archive.formats import Format
from scriptid.errors import UnknownFormat
from scriptid.storage.blobs import Blob
from scriptid.storage.names import suffix_of

PACKS = frozenset({"zip", "cbz", "tar", "cbt", "tgz"})
UNSUPPORTED = frozenset("avif heic heif jxl dng cr2 nef rar cbr 7z mxf wmv asf flv".split())
XML_SEARCHED = 1024**2  # bytes
# Unless a format claims them. Files with any other extension, or none, are opened to find out.
NOT_PAGES = frozenset(
    """txt xml json jsonl csv tsv htm html hocr alto xsd xsl rtf md log ini cfg yml yaml toml md5
    sha1 sha256 sha512 mrc doc docx odt xls xlsx ods epub mobi torrent db sqlite parquet gz py sh
    css js svg mp3 mp4 wav""".split()
)
_PACKS = {"zip": rb"PK\x03\x04|PK\x05\x06", "tar": rb".{257}ustar|\x1f\x8b|BZh\d1AY|\xfd7zXZ"}
_TEXTS = {
    "json": rb"(\xef\xbb\xbf)?\s*\{",
    "xml": rb"(\xef\xbb\xbf)?\s*<|(\xff\xfe|\xfe\xff)[\s\0]*<",  # in UTF-8 or UTF-16
}
_UNSUPPORTED = {
    "AVIF": rb"....ftypavi[fs]",
    "HEIC": rb"....ftyp(hei[cmsx]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "RAR": rb"Rar!\x1a\x07",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "MXF": rb"\x06\x0e\x2b\x34",
    "WMV": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "FLV": rb"FLV\x01",
}
_compiled = cache(lambda signature: re.compile(signature, re.DOTALL))


def kind_of(head: bytes) -> str | None:
    """Return a format's key, or zip, tar, json or xml. The signature that ends first decides."""
    for signatures in ({key: f.signature for key, f in formats.known().items()} | _PACKS, _TEXTS):
        matches = ((_compiled(signature).match(head), key) for key, signature in signatures.items())
        if ends := [(match.end(), key) for match, key in matches if match]:
            return min(ends)[1]
    return None


def kind_in(blob: Blob) -> str | None:
    """Return a file's kind. XML's may stand after a long comment, or inside another element."""
    if (kind := kind_of(blob.head())) != "xml":
        return kind
    ascii_part = blob.read(0, XML_SEARCHED).replace(b"\0", b"")
    for key, format in formats.known().items():
        if format.element and _compiled(format.element).search(ascii_part):
            return key
    return kind


def format_of(blob: Blob) -> Format | None:
    return formats.known().get(kind_in(blob) or "")


def refusal(blob: Blob, otherwise: str) -> UnknownFormat:
    """Say why a file cannot be read, by the name of its format where that is a well-known one."""
    if not blob.size:
        return UnknownFormat("the file is empty")
    names = (name for name, each in _UNSUPPORTED.items() if _compiled(each).match(blob.head()))
    return UnknownFormat(next((f"{name} is not supported" for name in names), otherwise))


def format_named(path: str) -> Format | None:
    suffix = suffix_of(path)
    return next((each for each in formats.known().values() if suffix in each.suffixes), None)


def is_image(path: str) -> bool:
    return bool((named := format_named(path)) and named.holds != "a document")


def is_container(path: str) -> bool:
    return named.holds == "a document" if (named := format_named(path)) else is_pack(path)


def is_pack(path: str) -> bool:
    return suffix_of(path) in PACKS
