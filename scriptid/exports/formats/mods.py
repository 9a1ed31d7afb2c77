"""A MODS record of a document's scripts, to merge into its catalogue record."""

from typing import Any
from xml.etree.ElementTree import Element

from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.exports.pages import folder_of
from scriptid.exports.run import Export
from scriptid.index.queries.rows import stream
from scriptid.scripts import english_name


def mods(document: dict[str, Any]) -> bytes:
    root = Element("mods", xmlns="http://www.loc.gov/mods/v3", version="3.8")
    for name in filter(None, (document["item"], document["document"])):
        add(root, "identifier", name, type="local")
    codes = [share["script"] for share in document["scripts"]] or [document["script"]]
    for code in filter(None, codes):
        language = add(root, "language", usage="primary" if code == codes[0] else None)
        # MODS allows no script without a language.
        add(language, "languageTerm", "und", type="code", authority="iso639-2b")
        add(language, "scriptTerm", code, type="code", authority="iso15924")
        add(language, "scriptTerm", english_name(code), type="text")
    add(add(root, "recordInfo"), "recordOrigin", f"Scripts identified by {SOFTWARE} {RELEASE}")
    return serialise(root)


def write_records(export: Export) -> None:
    with stream(export.index, level="document", document=export.patterns) as batches:
        for row in (row for batch in batches for row in batch.to_pylist()):
            export.write(f"{folder_of(row['document'])}mods.xml", mods(row))


FORMAT = write_records
