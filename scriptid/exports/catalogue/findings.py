"""How a catalogue's entry and a document's pages can disagree."""

from scriptid.exports.catalogue.entries import Claim, Entry
from scriptid.exports.catalogue.languages import broad, scripts_of
from scriptid.exports.catalogue.matching import Document
from scriptid.scripts import NO_SCRIPT, english_name, with_variants

UNCATALOGUED_SHARE = 0.2  # a title page or a preface in another script is no disagreement


def finding(document: Document, entry: Entry) -> str | None:
    """Return how the two disagree, or why that cannot be told. None means that they agree."""
    if unknown := [claim.text for claim in entry.required if scripts_of(*claim) is None]:
        return f"not checked: no language or script is known as {unknown[0]}"
    known = set().union(*map(accepted, (*entry.required, *entry.optional)))
    if not known:
        return "not checked: the record names no language or script"
    shares = {s["script"]: s["share"] for s in document["scripts"] if s["script"] != NO_SCRIPT}
    if not shares:
        return "no text found" if document["script"] else "not checked: no page could be read"
    findings = [
        f"{english_name(script)} is not catalogued"
        for script, share in shares.items()
        if script not in known and share >= UNCATALOGUED_SHARE
    ]
    findings += [
        f"no script of {claim.text} found"
        for claim in entry.required
        if accepted(claim) and not accepted(claim) & shares.keys()
    ]
    return "; ".join(findings) or None


def broad_scripts(claim: Claim) -> set[str]:
    return {broad(script) for script in scripts_of(*claim) or ()}


def accepted(claim: Claim) -> set[str]:
    """Return the scripts on a page that agree with a claim. A variant is no disagreement."""
    return {code for script in broad_scripts(claim) for code in with_variants(script)}
