"""What users are told about a skipped file, for the reasons that several modules give."""

CLUTTER = "left by an operating system"
COLOUR_CARD = "a colour card or target, and not a page"
EXCLUDED = "left out by --exclude"
NOT_A_PAGE = "not a page image or a container"
NOT_INCLUDED = "not matched by --include"
THUMBNAILS = "thumbnails"


def copy_of(best_path: str) -> str:
    return f"a copy of {best_path}"
