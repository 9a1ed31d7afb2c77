"""The export formats. Each module here is one, and holds it as `FORMAT`."""

from typing import TYPE_CHECKING, Protocol

from scriptid.registry import Registry

if TYPE_CHECKING:
    from scriptid.exports.run import Export


class Format(Protocol):
    def __call__(self, export: "Export", /) -> None:
        """Write the files for the export's pages or documents."""


FORMATS: Registry[Format] = Registry(__name__, "FORMAT")
