"""The export formats. Each module here is one, and holds it as `FORMAT`."""

from scriptid.exports.format import Format
from scriptid.registry import Registry

FORMATS: Registry[Format] = Registry(__name__, "FORMAT")
