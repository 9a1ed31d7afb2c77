"""Writes the report."""

from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from scriptid.exports.markup import RELEASE
from scriptid.exports.output_file import output_file
from scriptid.index import sql
from scriptid.index.manifest import open_index
from scriptid.index.queries.filters import SURE
from scriptid.pipeline.sources import archive_of
from scriptid.recognition.routes import RouteTable
from scriptid.reporting import wording
from scriptid.reporting.estimate import estimate
from scriptid.reporting.figures import Row, count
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
    pictures: bool = True,
) -> None:
    """Write an overview of an index as one HTML file, which loads nothing else."""
    (store, manifest), table = open_index(index), RouteTable.load(routes)
    with output_file(file, index) as sink, sql.connect(store) as database:
        figures = count(database, store)
        kinds = _commonest_kinds(figures.scripts) if pictures and manifest.settings.samples else []
        page = (
            _templates()
            .get_template("report.html")
            .render(
                title=title or name_of((manifest.archive or store.url).rstrip("/")),
                figures=figures,
                routes=estimate(database, store, figures.shares, table),
                samples=samples(store, archive_of(manifest), {k: figures.surest[k] for k in kinds}),
                doubtful_below=SURE,
                today=date.today(),
                release=RELEASE,
                model=manifest.settings.model,
            )
        )
        sink.write(page.encode(errors="backslashreplace"))


def _commonest_kinds(scripts: list[Row]) -> list[tuple[str, bool]]:
    """Return each script with whether it is handwritten."""
    pages = {(row["script"], True): row["handwritten"] for row in scripts}
    pages |= {(row["script"], False): row["pages"] - row["handwritten"] for row in scripts}
    kinds = (kind for kind in pages if pages[kind] and not kind[0].startswith("Z"))
    return sorted(kinds, key=pages.__getitem__, reverse=True)[:PICTURES]


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": "{:,}".format, "name": english_name}
    templates.globals |= {"percent": wording.percent, "duration": wording.duration}
    templates.globals |= {"counted": wording.counted}
    return templates
