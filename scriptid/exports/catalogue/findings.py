"""How a catalogue's entry and a document's pages can disagree."""

from scriptid.exports.catalogue.entries import CatalogueEntry, Claim
from scriptid.exports.catalogue.languages import base_script, scripts_of
from scriptid.exports.catalogue.matching import DocumentRow
from scriptid.scripts import NO_SCRIPT, english_name, with_variants

# An uncatalogued script with less of the text, such as a title page or a preface, is no finding.
UNCATALOGUED_SHARE = 0.2


def finding(document: DocumentRow, entry: CatalogueEntry) -> str | None:
    """Return how the two disagree, or why that cannot be told. None means that they agree."""
    for claim in entry.required:
        if scripts_of(claim.text, claim.is_script) is None:
            return f"not checked: no language or script is known as {claim.text}"
    catalogued = set().union(*map(accepted_scripts, (*entry.required, *entry.optional)))
    if not catalogued:
        return "not checked: the record names no language or script"
    shares = {each["script"]: each["share"] for each in document["scripts"]}
    shares.pop(NO_SCRIPT, None)
    if not shares:
        return "no text found" if document["script"] else "not checked: no page could be read"
    findings = [
        f"{english_name(script)} is not catalogued"
        for script, share in shares.items()
        if script not in catalogued and share >= UNCATALOGUED_SHARE
    ]
    findings += [
        f"no script of {claim.text} found"
        for claim in entry.required
        if accepted_scripts(claim) and accepted_scripts(claim).isdisjoint(shares)
    ]
    return "; ".join(findings) or None


def base_scripts(claim: Claim) -> set[str]:
    """Return the scripts that a claim stands for, with Latin in place of Fraktur and so on."""
    return {base_script(script) for script in scripts_of(claim.text, claim.is_script) or ()}


def accepted_scripts(claim: Claim) -> set[str]:
    """Return the scripts on a page that agree with a claim. A variant is no disagreement."""
    return {code for script in base_scripts(claim) for code in with_variants(script)}
