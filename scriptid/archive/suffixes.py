"""What an extension says that a file holds."""

TIFFS = frozenset({"tif", "tiff", "ptif", "btf"})
JPEG_2000S = frozenset({"jp2", "jpx", "jpf", "j2k", "j2c"})
IMAGES = TIFFS | JPEG_2000S | {"jpg", "jpeg", "jpe", "jfif", "png", "bmp", "webp", "gif"}
IMAGES |= {"pbm", "pgm", "ppm", "pnm"}
BOOKS = frozenset({"pdf", "djvu", "djv"})
PACKS = frozenset({"zip", "cbz", "tar", "cbt", "tgz"})
UNSUPPORTED = frozenset({"avif", "heic", "heif", "jxl", "dng", "cr2", "nef", "rar", "cbr", "7z"})
# Files with any other extension, or none, are opened to see whether they are pages.
NOT_PAGES = frozenset(
    """txt xml json jsonl csv tsv htm html hocr alto xsd xsl rtf md log ini cfg yml yaml toml md5
    sha1 sha256 sha512 mrc doc docx odt xls xlsx ods epub mobi torrent db sqlite parquet gz py sh
    css js svg mp3 mp4 wav""".split()
)
