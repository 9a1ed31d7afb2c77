"""Check that a taught model answers its own lessons as they were taught."""

from collections.abc import Iterator, Sequence

from scriptid.models import Model
from scriptid.records import Analysis, overlap
from scriptid.scripts import script_name
from scriptid.training.evaluation.metrics import Answer, answer_in
from scriptid.training.labels import Labelled, scans_of


def not_learnt(model: Model, labels: Sequence[Labelled]) -> Iterator[str]:
    """Yield a sentence for each way in which an answer differs from its row."""
    for rows, scan in scans_of(labels):
        if isinstance(scan, Exception):
            yield f"{rows[0]} could not be read again to check it: {scan}"
            continue
        page = model.analyse(scan)
        for row in rows:
            script, confidence = answer_in(page, row.box)
            answer = Answer(row.file, row.page, row.script, script, confidence, is_strict=True)
            if row.script and not answer.right:
                yield f"{row} is still {script_name(script)}, and not {script_name(row.script)}"
            if row.handwritten not in (None, _is_handwritten(page, row.box)):
                yield f"{row} is still taken for {'print' if row.handwritten else 'handwriting'}"


def _is_handwritten(page: Analysis, box: Sequence[int] | None) -> bool:
    if box is None:
        return page.handwritten
    lines = [region for region in page.regions if region.level == "line"]
    return sum(overlap(line.box, box) * (1 if line.handwritten else -1) for line in lines) > 0
