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
from scriptid.reporting.estimate import estimate_routes
from scriptid.reporting.figures import Figures, Writing, count_figures
from scriptid.reporting.specimens import make_specimens
from scriptid.scripts import english_name
from scriptid.storage.names import name_of
from scriptid.storage.store import Location

MOST_PICTURES = 8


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
    if pictures is None:
        pictures = manifest.settings.samples is not False
    template = _templates().get_template("report.html")
    with output_file(file, index) as sink:
        counts = stats(index)
        figures = count_figures(store)
        measured = accuracy(index)
        pictured = _writings_to_picture(counts.scripts, figures) if pictures else {}
        page = template.render(
            title=title or name_of((manifest.archive or store.url).rstrip("/")),
            totals=counts,
            figures=figures,
            accuracy=measured,
            statement=statement(measured),
            routes=estimate_routes(store, table),
            specimens=make_specimens(store, archive_of(manifest), pictured),
            doubtful_below=SURE,
            today=date.today(),
            release=RELEASE,
            model=manifest.settings.model,
        )
        sink.write(page.encode(errors="backslashreplace"))


def _writings_to_picture(scripts: Sequence[ScriptCount], figures: Figures) -> dict[Writing, int]:
    """Return the commonest kinds of writing that have a sure page, each with that page's shard."""
    pages = Counter[Writing]()
    for each in scripts:
        is_real_script = not each.script.startswith("Z")  # those are blank, unknown and the like
        if is_real_script and each.documents_with:
            pages[each.script, True] = each.pages_handwritten
            pages[each.script, False] = each.pages - each.pages_handwritten
    writings = [writing for writing, _ in pages.most_common() if writing in figures.example_shards]
    return {writing: figures.example_shards[writing] for writing in writings[:MOST_PICTURES]}


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        number="{:,}".format, name=english_name, rate=rate_in_words, estimate=count_in_words
    )
    templates.globals.update(percent=wording.percent, duration=wording.duration, counted=counted)
    return templates
