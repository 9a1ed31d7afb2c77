"""What a worker does to send a page on."""

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from scriptid.archive import Archive
from scriptid.errors import Unavailable, UnreadablePage
from scriptid.exports.folder.pending import PendingTranscripts
from scriptid.exports.target import Target
from scriptid.index.text.rows import to_rows
from scriptid.recognition import keys
from scriptid.recognition.deciding import with_earlier_lines
from scriptid.recognition.gate import judged
from scriptid.recognition.reading.languages import written_in
from scriptid.recognition.sending import server
from scriptid.recognition.sending.chat import NoAnswer
from scriptid.recognition.sending.steps import Step
from scriptid.recognition.worker import Task, pixels_of, read_lines
from scriptid.transcripts import Attempt, Transcript

READ_TOO_BADLY = "it is below the quality gate"


@dataclass(frozen=True)
class SendTask:
    """A page that is to take one more step."""

    task: Task  # whose `found` has the page's transcript so far
    step: Step


def send_pages(
    target: Target, shard: int, archive: Archive, sendings: Sequence[SendTask]
) -> Generator[Transcript | str | Exception, None, None]:
    """Yield each page's new transcript, or else why its server gave no answer.

    A missing answer is yielded as text, and not as an exception. The executor would retry an
    exception, and a server that is only slow would then be paid twice.
    """
    for sending in sendings:
        started = time.monotonic()
        try:
            transcript = _send(target.index, archive, sending)
        except NoAnswer as error:
            yield str(error)
        except (UnreadablePage, Unavailable) as error:
            yield error
        else:
            # The worker stores it, so that a driver that dies loses no page that was paid for.
            rows = to_rows([(sending.task.found.scan, transcript)])
            PendingTranscripts(target.folder, target.store).add(shard, rows)
            if sending.step.route.is_server:  # keep to --rate
                time.sleep(max(started + 1 / archive.rate - time.monotonic(), 0))
            yield transcript


def _send(index: str, archive: Archive, sending: SendTask) -> Transcript:
    """Return the page's transcript with what the step's route has read, and with that attempt."""
    task = sending.task
    found = task.found
    route = sending.step.route
    pixels = pixels_of(archive, found)
    problem = None
    if route.is_server:
        scripts = {line.script for line in sending.step.lines}
        given = task.settings.languages
        known = {
            script: written_in(script, given) or task.document_languages.get(script, ())
            for script in scripts
        }
        lines, problem = server.read(sending.step, found.page, found.regions, pixels, known)
    else:
        settings = replace(task.settings, table=task.settings.table.with_only(route))
        lines = read_lines(index, replace(task, settings=settings), pixels)[0]
    before = task.transcript
    new = judged(replace(before, lines=tuple(lines), withheld=()), task.gate)
    attempt = Attempt(
        reader=route.reader,
        page=keys.as_sent(found.page),
        problem=None if new.lines else problem or READ_TOO_BADLY,
    )
    filled = {line.order for line in new.lines}
    new = replace(
        new,
        withheld=tuple(line for line in before.withheld if line.order not in filled),
        status="read" if new.lines else "unreadable",
        gate=before.gate,
        attempts=(attempt,),
    )
    return with_earlier_lines(new, found)
