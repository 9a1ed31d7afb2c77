"""A MODS record of a document's scripts and languages, to merge into its catalogue record."""

from typing import Any, BinaryIO
from xml.etree.ElementTree import Element

from scriptid.exports.catalogue.entries import Claim
from scriptid.exports.catalogue.findings import accepted_scripts
from scriptid.exports.format import DocumentContent, DocumentFormat
from scriptid.exports.language_codes import marc_language
from scriptid.exports.markup import RELEASE, SOFTWARE, add, serialise
from scriptid.scripts import english_name


def mods(document: dict[str, Any]) -> bytes:
    """Return the record for a row of `documents` that also has the `evidence` for its scripts.

    No catalogue record supports these scripts, so it names only those that are reliable without
    one.
    """
    root = Element("mods", xmlns="http://www.loc.gov/mods/v3", version="3.8")
    for name in filter(None, (document["item"], document["document"])):
        add(root, "identifier", name, type="local")
    if document["handwritten"]:
        add(root, "typeOfResource", "text", manuscript="yes")
    scripts = [script.code for script in document["evidence"] if script.is_reliable]
    languages = document["languages"]
    pairs = [(script, code) for script in scripts for code in _written_in(script, languages)]
    has_main_script = bool(scripts) and document["evidence"][0].is_reliable
    for number, (script, code) in enumerate(pairs):
        is_primary = has_main_script and number == 0
        language = add(root, "language", usage="primary" if is_primary else None)
        add(language, "languageTerm", code, type="code", authority="iso639-2b")
        add(language, "scriptTerm", script, type="code", authority="iso15924")
        add(language, "scriptTerm", english_name(script), type="text")
    about = add(root, "recordInfo")
    add(about, "recordOrigin", f"Scripts identified by {SOFTWARE} {RELEASE}")
    if len(scripts) < len(document["evidence"]):
        add(about, "recordInfoNote", "A script is left out until a person has confirmed it.")
    return serialise(root)


def _written_in(script: str, languages: list[str]) -> list[str]:
    """Return the MARC codes of those `languages` that can be written in a script.

    MODS allows no script without a language, so if none can, the code is `und`.
    """
    fitting = (
        code for code in languages if script in accepted_scripts(Claim(code, is_script=False))
    )
    return [*dict.fromkeys(map(marc_language, fitting))] or ["und"]


def write_record(document: DocumentContent, sink: BinaryIO) -> None:
    sink.write(mods(document.summary))


FORMAT = DocumentFormat("mods.xml", write_record)
