"""Open the fonts and text that pages are rendered from."""

from collections.abc import Sequence
from pathlib import Path

from scriptid.training.synthesis.fonts import Face, find_faces
from scriptid.training.synthesis.texts import Texts

SYSTEM_FONTS = ("/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "C:/Windows/Fonts")


def open_materials(materials: Path | None) -> tuple[list[Face], Texts]:
    """Return the faces and text of a fetched folder, or this machine's fonts and invented words."""
    texts = Texts(materials)
    if materials:
        return find_faces([materials], texts), texts
    from matplotlib import get_data_path  # it brings DejaVu, so there is always some font

    return find_faces([Path(get_data_path(), "fonts"), *map(Path, SYSTEM_FONTS)], texts), texts


def unseen(faces: Sequence[Face]) -> list[Face]:
    """Return the held-out faces, and all faces of a script that has too few to hold any out."""
    scripts_with_held_out = {face.script for face in faces if face.held_out}
    return [face for face in faces if face.held_out or face.script not in scripts_with_held_out]
