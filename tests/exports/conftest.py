import pytest
from lxml import etree

from tests.runs import ROOT

SCHEMAS = ROOT.parent / "shared/formats"


@pytest.fixture(scope="session")
def schemas():
    """The official schemas of PAGE and ALTO, which are not part of the project."""
    if not SCHEMAS.exists():
        pytest.skip("the schemas are not at hand")
    names = {"page": "pagecontent-2019.xsd", "alto": "alto-4-4.xsd"}
    trees = {format: etree.parse(SCHEMAS / name) for format, name in names.items()}
    for imported in trees["alto"].iterfind("{*}import"):
        imported.set("schemaLocation", "xlink.xsd")
    return trees
