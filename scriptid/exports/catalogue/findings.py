"""How a catalogue's entry and a document's pages can disagree."""

from scriptid.exports.catalogue.entries import Claim, Entry
from scriptid.exports.catalogue.languages import scripts_of
from scriptid.exports.catalogue.matching import Document
from scriptid.scripts import NO_SCRIPT, english_name, with_variants

UNCATALOGUED_SHARE = 0.2  # a title page or a preface in another script is no disagreement


def finding(document: Document, entry: Entry) -> str | None:
    required = {claim.text: scripts_of(*claim) for claim in entry.required}
    if unknown := [text for text, scripts in required.items() if scripts is None]:
        return f"not checked: no language or script is known as {unknown[0]}"
    if not all(required.values()) or not (entry.required or entry.optional):
        return None
    shares = {s["script"]: s["share"] for s in document["scripts"] if s["script"] != NO_SCRIPT}
    if not shares:
        return "not checked: no page could be read" if not document["script"] else "no text found"
    known = set().union(*map(accepted, (*entry.required, *entry.optional)))
    extra = [s for s, share in shares.items() if s not in known and share >= UNCATALOGUED_SHARE]
    lacking = [claim.text for claim in entry.required if not accepted(claim) & shares.keys()]
    findings = [f"{english_name(script)} is not catalogued" for script in extra]
    return "; ".join(findings + [f"no script of {text} found" for text in lacking]) or None


def alike(script: str) -> tuple[str, ...]:
    """A page may not show whether its Han is simplified or traditional."""
    return (*with_variants(script), *(["Hani"] if script in ("Hans", "Hant") else []))


def accepted(claim: Claim) -> set[str]:
    """Return the scripts on a page that agree with a claim."""
    return {code for script in scripts_of(*claim) or () for code in alike(script)}
