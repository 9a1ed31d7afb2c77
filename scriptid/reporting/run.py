"""Writes the report."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from scriptid.assessment.measuring import accuracy
from scriptid.assessment.wording import count_in_words, counted, rate_in_words, statement
from scriptid.exports.markup import RELEASE
from scriptid.exports.output_file import output_file
from scriptid.index.manifest import open_index
from scriptid.index.queries.filters import SURE
from scriptid.index.queries.statistics import ScriptCount, stats
from scriptid.pipeline.sources import archive_of
from scriptid.recognition.routes import RouteTable
from scriptid.reporting import wording
from scriptid.reporting.estimate import estimate
from scriptid.reporting.figures import Figures, count
from scriptid.reporting.samples import samples
from scriptid.scripts import english_name
from scriptid.storage.names import name_of
from scriptid.storage.store import Location

PICTURES = 8


def report(
    index: Location,
    file: Location,
    *,
    title: str | None = None,
    routes: Location | None = None,
    pictures: bool | None = None,
) -> None:
    """Write an overview of an index as one HTML file, which loads nothing else.

    `pictures` of a few lines come from the scans. They are left out by default if the index was
    made with `samples=False`, since its owner wants no scrap of a scan outside the archive.
    """
    store, manifest = open_index(index)
    table = RouteTable.load(routes)
    has_pictures = manifest.settings.samples is not False if pictures is None else pictures
    with output_file(file, index) as sink:
        counts = stats(index)
        figures = count(store)
        measured = accuracy(index)
        examples = _examples(counts.scripts, figures) if has_pictures else {}
        page = (
            _templates()
            .get_template("report.html")
            .render(
                title=title or name_of((manifest.archive or store.url).rstrip("/")),
                totals=counts,
                figures=figures,
                accuracy=measured,
                statement=statement(measured),
                routes=estimate(store, table),
                samples=samples(store, archive_of(manifest), examples),
                doubtful_below=SURE,
                today=date.today(),
                release=RELEASE,
                model=manifest.settings.model,
            )
        )
        sink.write(page.encode(errors="backslashreplace"))


def _examples(scripts: Sequence[ScriptCount], figures: Figures) -> dict[tuple[str, bool], int]:
    """Return the commonest kinds of writing that have a sure page, each with that page's shard."""
    pages = Counter[tuple[str, bool]]()
    for each in scripts:
        if each.documents_with and not each.script.startswith("Z"):
            pages[each.script, True] = each.pages_handwritten
            pages[each.script, False] = each.pages - each.pages_handwritten
    kinds = [kind for kind, _ in pages.most_common() if kind in figures.surest]
    return {kind: figures.surest[kind] for kind in kinds[:PICTURES]}


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": "{:,}".format, "name": english_name}
    templates.filters |= {"rate": rate_in_words, "estimate": count_in_words}
    templates.globals |= {"percent": wording.percent, "duration": wording.duration}
    templates.globals |= {"counted": counted}
    return templates
