"""The table of recognised text: which lines it shows, and the form in which they are searched."""

from scriptid.index.text.validity import labels_of

__all__ = ["labels_of"]
