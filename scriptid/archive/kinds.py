"""Says what a file is: by its extension before it is opened, and by its first bytes after that.

A file's kind is the name of a module in `formats`, or one of "zip", "tar", "json" and "xml".
"""

import re
from functools import cache

from scriptid.archive import formats
from scriptid.archive.formats import Format
from scriptid.errors import UnknownFormat
from scriptid.storage.blobs import Blob
from scriptid.storage.names import suffix_of

ZIP_AND_TAR_KINDS = frozenset({"zip", "tar"})
MANIFEST_SUFFIXES = frozenset({"json", "xml"})  # of files that may be IIIF or METS
UNSUPPORTED_SUFFIXES = frozenset(
    "avif heic heif jxl dng cr2 nef rar cbr 7z mxf wmv asf flv".split()
)
# Files with these are not opened, unless a format has the same extension. Files with an unknown
# extension, or none, are opened to find out.
NON_PAGE_SUFFIXES = frozenset(
    """txt xml json jsonl csv tsv htm html hocr alto xsd xsl rtf md log ini cfg yml yaml toml md5
    sha1 sha256 sha512 mrc doc docx odt xls xlsx ods epub mobi torrent db sqlite parquet gz py sh
    css js svg mp3 mp4 wav""".split()
)
_ZIP_AND_TAR_SUFFIXES = frozenset({"zip", "cbz", "tar", "cbt", "tgz"})
_XML_BYTES_SEARCHED = 1024**2

_ZIP_AND_TAR_SIGNATURES = {
    "zip": rb"PK\x03\x04|PK\x05\x06",  # with members, or empty
    "tar": rb".{257}ustar|\x1f\x8b|BZh\d1AY|\xfd7zXZ",  # plain, gzip, bzip2 or xz
}
_TEXT_SIGNATURES = {
    "json": rb"(\xef\xbb\xbf)?\s*\{",
    "xml": rb"(\xef\xbb\xbf)?\s*<|(\xff\xfe|\xfe\xff)[\s\0]*<",  # in UTF-8 or UTF-16
}
_UNSUPPORTED_SIGNATURES = {
    "AVIF": rb"....ftypavi[fs]",
    "HEIC": rb"....ftyp(hei[cmsx]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "RAR": rb"Rar!\x1a\x07",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "MXF": rb"\x06\x0e\x2b\x34",
    "WMV": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "FLV": rb"FLV\x01",
}


def kind_of(head: bytes) -> str | None:
    """Return the kind that a file's first bytes show, or None if they show no known one."""
    signatures = {kind: format.signature for kind, format in formats.known().items()}
    signatures |= _ZIP_AND_TAR_SIGNATURES
    return _earliest_match(signatures, head) or _earliest_match(_TEXT_SIGNATURES, head)


def kind_in(blob: Blob) -> str | None:
    """Return a file's kind as `kind_of` does, but look further into XML.

    The element of an XML format may stand after a long comment, or inside another element.
    """
    kind = kind_of(blob.head())
    if kind != "xml":
        return kind
    text = blob.read(0, _XML_BYTES_SEARCHED).replace(b"\0", b"")  # so that UTF-16 reads as ASCII
    for xml_kind, format in formats.known().items():
        if format.element and _compiled(format.element).search(text):
            return xml_kind
    return kind


def format_of_kind(kind: str | None) -> Format | None:
    """Return a kind's format. ZIP, TAR, JSON and other XML have none."""
    return formats.known().get(kind) if kind else None


def format_by_content(blob: Blob) -> Format | None:
    return format_of_kind(kind_in(blob))


def format_by_name(path: str) -> Format | None:
    suffix = suffix_of(path)
    return next((each for each in formats.known().values() if suffix in each.suffixes), None)


def is_image(path: str) -> bool:
    """Say whether the extension is that of a format whose files are usually one page."""
    format = format_by_name(path)
    return format is not None and not format.is_document


def is_container(path: str) -> bool:
    """Say whether the extension is that of a ZIP, a TAR, or a document such as a PDF."""
    format = format_by_name(path)
    return format.is_document if format else is_zip_or_tar(path)


def is_zip_or_tar(path: str) -> bool:
    """Say whether the extension is that of a ZIP or a TAR."""
    return suffix_of(path) in _ZIP_AND_TAR_SUFFIXES


def has_readable_suffix(path: str) -> bool:
    """Say whether the extension is that of any format, or of a ZIP or a TAR."""
    return format_by_name(path) is not None or is_zip_or_tar(path)


def unknown_format_error(blob: Blob, default_message: str) -> UnknownFormat:
    """Return the error for a file of no readable kind. It names a well-known format as such."""
    if not blob.size:
        return UnknownFormat("the file is empty")
    if name := _earliest_match(_UNSUPPORTED_SIGNATURES, blob.head()):
        return UnknownFormat(f"{name} is not supported")
    return UnknownFormat(default_message)


def _earliest_match(signatures: dict[str, bytes], head: bytes) -> str | None:
    """Return the key of the signature that matches, or of the one that ends first if several do.

    So a ZIP whose first member is an uncompressed PDF is a ZIP, although a PDF's header may stand
    anywhere in its first kilobyte.
    """
    ends = [
        (match.end(), key)
        for key, signature in signatures.items()
        if (match := _compiled(signature).match(head))
    ]
    return min(ends)[1] if ends else None


@cache
def _compiled(signature: bytes) -> re.Pattern[bytes]:
    return re.compile(signature, re.DOTALL)
