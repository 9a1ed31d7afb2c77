"""Whether a new model is better than an old one, on the pages whose labels people have given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa
from scipy.special import bdtr

from scriptid.assessment import sample
from scriptid.assessment.estimates import is_handwriting_right, is_script_right, weights_of
from scriptid.assessment.models import stored_answers, taught_scans
from scriptid.index import sql
from scriptid.index.corrections import log
from scriptid.index.corrections.log import PageLabels
from scriptid.index.manifest import Manifest
from scriptid.storage.store import Store

Conclusion = Literal["better", "worse", "the same", "untested"]
Row = dict[str, Any]

SIGNIFICANT = 0.05  # a difference with a lower p-value is not put down to chance
# The table of the labels that the new model has fixed or broken
JUDGED = pa.schema(
    {
        "outcome": pa.string(),  # fixed or broken
        "document": pa.string(),
        "page": pa.int32(),
        "source": pa.string(),
        "label": pa.string(),  # script or handwritten
        "right": pa.string(),
        "old": pa.string(),
        "new": pa.string(),
        "is_drawn": pa.bool_(),  # whether it is in the random sample. If not, it was corrected
        "page_id": pa.string(),
    }
)


@dataclass(frozen=True)
class Tally:
    """On how many `pages` two models were compared, and how many the new one fixed and broke."""

    pages: int
    fixed: int
    broken: int
    # How often two equally good models would differ so much: McNemar's exact test
    p_value: float

    @property
    def gain(self) -> int:
        return self.fixed - self.broken

    @property
    def could_be_chance(self) -> bool:
        return self.p_value >= SIGNIFICANT


@dataclass(frozen=True)
class Verdict:
    """Whether a new model is better than an old one, with the counts that say so."""

    conclusion: Conclusion
    could_be_chance: bool
    script: Tally
    handwritten: Tally
    drawn: Tally  # the part of `script` that is in the random sample
    # The share of the archive whose script is fixed, less that which is broken, as `drawn` suggests
    archive_gain: float | None
    taught: int  # pages that are left out because either model was taught from them
    unanalysed: int  # pages that are left out because either model has not analysed them
    pages: pa.Table  # those that are broken, and then those that are fixed


@dataclass(frozen=True)
class _Case:
    """One label of one page, on which both models can be judged."""

    place: Row  # the page's document, number and so on
    label: str  # script or handwritten
    truth: PageLabels
    old: PageLabels
    new: PageLabels
    gain: int  # 1 if it is fixed, -1 if it is broken, and otherwise 0


def judge(store: Store, manifest: Manifest, old: str, new: str) -> Verdict:
    """Compare two models, given by fingerprint, on each scan that people have checked or corrected.

    Copies of a scan count as one page. A scan is left out if either model was taught from it, or
    has no stored answer for it.
    """
    truths = log.load(store).labelled_scans()
    places = _first_pages_of(store, [*truths])
    taught = taught_scans(store, manifest, old) | taught_scans(store, manifest, new)
    untaught = [place for place in places if place["content"] not in taught]
    answers = stored_answers(store, truths, {place["shard"] for place in untaught})
    cases: list[_Case] = []
    unanalysed = 0
    for place in untaught:
        scan = place["content"]
        if (scan, old) in answers and (scan, new) in answers:
            old_labels = answers[scan, old].labels
            new_labels = answers[scan, new].labels
            cases += _cases(place, truths[scan], old_labels, new_labels)
        else:
            unanalysed += 1

    script_cases = [case for case in cases if case.label == "script"]
    gains = {case.place["content"]: case.gain for case in script_cases}
    checked = [page for page in sample.drawn_pages(store) if page.is_checked]
    drawn_scans = {page.content for page in checked}
    script = _tally(script_cases)
    handwritten = _tally([case for case in cases if case.label == "handwritten"])
    drawn = _tally([case for case in script_cases if case.place["content"] in drawn_scans])
    archive_gain = _archive_gain(store, [page for page in checked if page.content in gains], gains)
    conclusion, deciding_tally = conclude(script, handwritten, drawn, archive_gain)
    changed = sorted((case for case in cases if case.gain), key=lambda case: case.gain)
    return Verdict(
        conclusion=conclusion,
        could_be_chance=deciding_tally.could_be_chance,
        script=script,
        handwritten=handwritten,
        drawn=drawn,
        archive_gain=archive_gain,
        taught=len(places) - len(untaught),
        unanalysed=unanalysed,
        pages=pa.Table.from_pylist([_judged_row(case, drawn_scans) for case in changed], JUDGED),
    )


def conclude(
    script: Tally, handwritten: Tally, drawn: Tally, archive_gain: float | None
) -> tuple[Conclusion, Tally]:
    """Return the conclusion, and the tally that decided it.

    Corrected pages are mostly the old model's errors, so almost any new model fixes some of them.
    A loss on the random sample therefore counts, however many they are.
    """
    if not script.pages and not handwritten.pages:
        return "untested", script
    if script.gain < 0:
        return "worse", script
    if archive_gain is not None and archive_gain < 0:
        return "worse", drawn
    if handwritten.gain < 0 and (script.gain == 0 or not handwritten.could_be_chance):
        return "worse", handwritten
    gaining = [tally for tally in (script, handwritten) if tally.gain > 0]
    if gaining:
        return "better", min(gaining, key=lambda tally: tally.p_value)
    return "the same", script


def tally_of(pages: int, fixed: int, broken: int) -> Tally:
    """Return these counts with their p-value.

    If the models were equally good, each changed page would be fixed or broken as by the toss of a
    coin.
    """
    one_tail = float(bdtr(min(fixed, broken), fixed + broken, 0.5))
    return Tally(pages, fixed, broken, p_value=min(2 * one_tail, 1.0))


def _tally(cases: Sequence[_Case]) -> Tally:
    gains = [case.gain for case in cases]
    return tally_of(len(cases), fixed=gains.count(1), broken=gains.count(-1))


def _first_pages_of(store: Store, scans: list[str]) -> list[Row]:
    """Return the first page that shows each of these scans, if the archive still has one."""
    with sql.connect(store) as database:
        database.register("wanted", pa.table({"content": pa.array(scans, pa.string())}))
        rows = database.sql(f"""
            SELECT content, shard, page_id, document, page, source
            FROM {sql.sharded(store, "pages")} WHERE content IN (FROM wanted)
            QUALIFY row_number() OVER (PARTITION BY content ORDER BY document, page) = 1
            ORDER BY document, page
        """)
        return rows.to_arrow_table().to_pylist()


def _cases(place: Row, truth: PageLabels, old: PageLabels, new: PageLabels) -> Iterator[_Case]:
    """Yield a case for each label that a person has given a page: script, handwriting or both."""
    for label, is_right in (("script", is_script_right), ("handwritten", is_handwriting_right)):
        if getattr(truth, label) is not None:
            new_score = 1 if is_right(new, truth) else 0
            old_score = 1 if is_right(old, truth) else 0
            gain = new_score - old_score
            yield _Case(place, label, truth, old, new, gain)


def _archive_gain(
    store: Store, pages: Sequence[sample.DrawnPage], gains: dict[str, int]
) -> float | None:
    """Return the mean of the drawn pages' `gains`, each weighted by the pages that it stands for.

    That estimates the change in the archive's share of right scripts. It is None without any pages.
    """
    if not pages:
        return None
    weights = weights_of([page.stratum for page in pages], sample.stratum_sizes(store))
    gained = sum(weight * gains[page.content] for weight, page in zip(weights, pages, strict=True))
    return round(gained / sum(weights), 6)


def _judged_row(case: _Case, drawn_scans: set[str]) -> Row:
    """Return a fixed or broken case as a row of `JUDGED`."""

    def said(labels: PageLabels) -> str | None:
        writing = "handwritten" if labels.handwritten else "printed"
        return labels.script if case.label == "script" else writing

    return case.place | {
        "outcome": "fixed" if case.gain > 0 else "broken",
        "label": case.label,
        "right": said(case.truth),
        "old": said(case.old),
        "new": said(case.new),
        "is_drawn": case.place["content"] in drawn_scans,
    }
