"""Any program that reads line images or PAGE XML. It is started directly, never by a shell."""

import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import psutil
from PIL import Image

from scriptid.errors import UnreadablePage
from scriptid.execution.companion import users_environment
from scriptid.recognition.crops.crop import Crop, Word
from scriptid.recognition.engines import _page_xml
from scriptid.recognition.routes import PLACEHOLDER, Route
from scriptid.storage.scratch import scratch_folder

COMPLAINT_BYTES = 400  # from the end of what a failing program has printed


class Command:
    def lacks(self, route: Route) -> str | None:
        program = route.command[0]
        return None if shutil.which(program) else route.package or f"the program {program}"

    def read(self, route: Route, crops: Sequence[Crop], page: np.ndarray) -> list[list[Word]]:
        with scratch_folder() as folder:
            call = _Call(route)
            if "page" in call.placeholders:
                return _read_page(call, folder, crops, page)
            return [[*map(Word, text.split())] for text in _read_lines(call, folder, crops)]


ENGINE = Command()


class _Call:
    """A route's command, with one time limit over all its runs for a page."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._deadline = time.monotonic() + route.timeout
        self.placeholders = {name for part in route.command for name in PLACEHOLDER.findall(part)}

    def failure(self, cause: str) -> UnreadablePage:
        return UnreadablePage(f"{self._route.command[0]} {cause}")

    def run(self, files: Mapping[str, Path], images: Sequence[Path] = ()) -> bytes:
        """Run it once, with these files for its placeholders and `images` for {images}.

        Return what it has written to its {output} if it has one, or else what it has printed.
        """
        values = {name: str(file) for name, file in files.items()}
        values["model"] = next(iter(self._route.model), "")
        arguments: list[str] = []
        for part in self._route.command:
            if part == "{images}":
                arguments += map(str, images)
            else:
                arguments.append(PLACEHOLDER.sub(lambda name: values[name[1]], part))
        printed, complaint = self._execute(arguments)
        if "output" not in self.placeholders:
            return printed
        if not files["output"].is_file():
            raise self.failure(f"wrote no output file: {complaint}")
        return files["output"].read_bytes()

    def _execute(self, arguments: list[str]) -> tuple[bytes, str]:
        """Return the program's standard output, and the last words that may explain a failure."""
        # Files, since a pipe stays open for as long as any child of the program lives.
        with TemporaryFile() as out, TemporaryFile() as err:
            try:
                process = subprocess.Popen(
                    arguments,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    env=users_environment(),
                )
            except OSError as error:
                raise self.failure(f"could not be started: {error.strerror}") from error
            try:
                status = process.wait(self._deadline - time.monotonic())
            except subprocess.TimeoutExpired as error:
                raise self.failure(f"was not done in {self._route.timeout:g} seconds") from error
            finally:
                _kill(process)
            out.seek(0)
            err.seek(0)
            printed = out.read()
            said = (err.read().strip() or printed)[-COMPLAINT_BYTES:].decode(errors="replace")
        complaint = " ".join(said.split()) or "it printed nothing"
        if status:
            how = f"failed with status {status}" if status > 0 else f"died of signal {-status}"
            raise self.failure(f"{how}: {complaint}")
        return printed, complaint


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Kill a program that is still running, with all that it has started."""
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        for each in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


def _read_lines(call: _Call, folder: Path, crops: Sequence[Crop]) -> list[str]:
    """Give the program an image of each crop, and return each one's text."""
    images = [folder / f"{number:05}.png" for number in range(len(crops))]
    for crop, file in zip(crops, images, strict=True):
        Image.fromarray(crop.image()).save(file)
    beside = [image.with_suffix(".txt") for image in images]
    if "image" in call.placeholders:
        pairs = zip(images, beside, strict=True)
        return [_text(call.run({"image": image, "output": output})) for image, output in pairs]
    answer = call.run({"folder": folder, "output": folder / "output.txt"}, images)
    if all(file.is_file() for file in beside):
        return [_text(file.read_bytes()) for file in beside]
    if any(file.is_file() for file in beside):
        raise call.failure("wrote a .txt file beside only some of the line images")
    if len(lines := _text(answer).splitlines()) != len(images):
        raise call.failure(f"answered {len(images)} line images with {len(lines)} lines of text")
    return lines


def _read_page(
    call: _Call, folder: Path, crops: Sequence[Crop], page: np.ndarray
) -> list[list[Word]]:
    """Give the program the page's image and PAGE XML, and return each crop's words."""
    image = Image.fromarray(page)
    image.save(folder / "page.png", compress_level=1)
    given = folder / "page.xml"
    given.write_bytes(_page_xml.request(crops, folder / "page.png", image.size))
    answer = call.run({"page": given, "output": folder / "output.xml"})
    try:
        return _page_xml.answers(answer, crops)
    except (SyntaxError, ValueError) as error:
        raise call.failure(
            f"did not answer with the PAGE XML that it was given: {error}"
        ) from error


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")
