"""Has a model label a few pages of an index, and stores nothing."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from scriptid.assessment.sample import DrawnPage
from scriptid.errors import ScriptidError
from scriptid.exports.opening import ScanChanged, open_scans
from scriptid.index import sql
from scriptid.index.answers import pages_sql
from scriptid.index.corrections.log import PageLabels
from scriptid.index.manifest import Manifest
from scriptid.models import Model
from scriptid.pipeline.sources import archive_of, ref_of
from scriptid.pipeline.stages.pages import label_page
from scriptid.storage.store import Store


def fresh_answers(
    store: Store, manifest: Manifest, model: Model, pages: Sequence[DrawnPage]
) -> dict[str, PageLabels]:
    """Analyse some pages with a model, under the index's settings, and return its answers by scan.

    This raises an error if any page cannot be opened or has changed since it was indexed.
    """
    with sql.connect(store) as database:
        rows = database.sql(f"""
            SELECT *, NULL AS error FROM {pages_sql(store, {page.shard for page in pages})}
            WHERE page_id IN {sql.literals(page.page_id for page in pages)} ORDER BY document, page
        """)
        places = rows.to_arrow_table().to_pylist()
    analyse = partial(model.analyse, expect=manifest.settings.expect)
    answers = {}
    to_open = [(ref_of(place), place["content"]) for place in places]
    with closing(open_scans(archive_of(manifest), to_open)) as scans:
        for (ref, digest), scan in zip(to_open, scans, strict=True):
            if isinstance(scan, Exception):
                cause = "it has changed since" if isinstance(scan, ScanChanged) else scan
                raise ScriptidError(
                    f"The model cannot be tried on {ref.source}, which was checked: {cause}. "
                    "Run `scriptid index` first."
                )
            page, _ = label_page(ref, scan, analyse, model.fingerprint)
            answers[digest] = PageLabels(page.script, page.handwritten)
    return answers
