from scriptid.archive.formats import Format, PagedFile
from scriptid.storage.blobs import Blob

SUFFIXES = {"mp4", "m4v", "mov", "mkv", "webm", "avi", "mpg", "mpeg", "vob", "mts", "m2ts"}
SIGNATURES = (
    rb"....ftyp(?!M4[ABP]|avi[fs]|hei[cmsx]|m[is]f1|crx|jp[2xm])",  # not sound or still images
    rb"\0...(moov|mdat|wide|free)",  # older QuickTime
    rb"\x1a\x45\xdf\xa3",  # Matroska and WebM
    rb"RIFF....AVI ",
    rb"\0\0\x01[\xba\xb3]",  # MPEG program and elementary streams
    rb"(\x47[^\x47].{186}){8}|(....\x47[^\x47].{186}){8}",  # MPEG transport streams
)


def _open(blob: Blob) -> PagedFile:
    from scriptid.archive.formats.video.pages import Clip

    return Clip(blob)


def _finder() -> str:
    from scriptid.archive.formats.video.pages import finder

    return finder()


FORMAT = Format("video", SUFFIXES, b"|".join(SIGNATURES), _open, "a document", finder=_finder)
