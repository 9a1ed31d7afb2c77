"""Has a model label a few pages of an index, and stores nothing."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from scriptid.archive import read
from scriptid.assessment.sample import DrawnPage
from scriptid.errors import ScriptidError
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
    """Return the answers by scan, under the index's own settings."""
    with sql.connect(store) as database:
        rows = database.sql(f"""
            SELECT *, NULL AS error FROM {pages_sql(store, {page.shard for page in pages})}
            WHERE page_id IN {sql.literals(page.page_id for page in pages)} ORDER BY document, page
        """)
        places = rows.to_arrow_table().to_pylist()
    analyse = partial(model.analyse, expect=manifest.settings.expect)
    answers = {}
    with closing(read(archive_of(manifest), map(ref_of, places))) as opened:
        for place, (ref, scan) in zip(places, opened, strict=True):
            if isinstance(scan, Exception) or scan.digest != place["content"]:
                cause = scan if isinstance(scan, Exception) else "it has changed since"
                raise ScriptidError(
                    f"The model cannot be tried on {ref.source}, which was checked: {cause}. "
                    "Run `scriptid index` first."
                )
            page, _ = label_page(ref, scan, analyse, model.fingerprint)
            answers[place["content"]] = PageLabels(page.script, page.handwritten)
    return answers
