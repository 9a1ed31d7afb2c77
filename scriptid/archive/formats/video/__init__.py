"""Video. A clip is a document, whose pages are the frames in which its text changes."""

from scriptid.archive.formats import Format, PagedFile
from scriptid.storage.blobs import Blob

SIGNATURES = (
    rb"....ftyp(?!M4[ABP]|avi[fs]|hei[cmsx]|m[is]f1|crx|jp[2xm])",  # MP4, but not sound or stills
    rb"\0...(moov|mdat|wide|free)",  # older QuickTime
    rb"\x1a\x45\xdf\xa3",  # Matroska and WebM
    rb"RIFF....AVI ",
    rb"\0\0\x01[\xba\xb3]",  # MPEG program and elementary streams
    # MPEG transport streams: eight packets in a row, of 188 or of 192 bytes
    rb"(\x47[^\x47].{186}){8}|(....\x47[^\x47].{186}){8}",
)


def _open(blob: Blob) -> PagedFile:
    from scriptid.archive.formats.video.pages import Clip

    return Clip(blob)


def _paging_version() -> str:
    from scriptid.archive.formats.video.pages import detector_fingerprint

    return detector_fingerprint()


FORMAT = Format(
    name="video",
    suffixes={"mp4", "m4v", "mov", "mkv", "webm", "avi", "mpg", "mpeg", "vob", "mts", "m2ts"},
    signature=b"|".join(SIGNATURES),
    open=_open,
    holds="a document",
    paging_version=_paging_version,
)
