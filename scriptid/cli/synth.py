"""`scriptid synth`: renders pages with known labels."""

from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.text import say


def synth(
    out: Annotated[str, Argument(metavar="OUT", help="A new folder for the pages.")],
    count: Annotated[int, Option(metavar="N", min=1, help="How many pages to render.")] = 20,
    scripts: Annotated[
        str,
        Option(
            metavar="LIST",
            help="The scripts, such as Deva,Latn. The default is all that have a font.",
        ),
    ] = "",
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same pages.")] = 0,
    materials: Annotated[
        str | None,
        Option(metavar="DIR", help="A folder of fonts and text, in place of the system's fonts."),
    ] = None,
) -> None:
    """Render artificial pages, and write their scripts and line boxes to labels.jsonl.

    \b
    Example:
      scriptid synth rendered/ --count 50 --scripts latin,greek
    """
    pages = scriptid.synth(out, count=count, scripts=scripts, seed=seed, materials=materials)
    say(f"Wrote {len(pages):,} pages and labels.jsonl to {out}")
