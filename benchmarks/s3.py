"""Bytes fetched and speed for ZIPs on a distant S3, with the real model: python -m benchmarks.s3

A relay in front of MinIO counts the bytes and delays each request. There is one worker, which
leaves a core to MinIO and the relay.
"""

import asyncio
import threading
import zipfile
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import MB, images_in, measure, parser_with_pages
from tests.servers import Minio, free_port, is_listening, wait_for

DELAY, MOST_BYTES, LEAST_SPEED = 0.03, 1.2, 0.85
PAGES_A_ZIP = 100


class Relay:
    def __init__(self, target: int) -> None:
        self.target, self.port = target, free_port()
        self.bytes = self.requests = 0
        threading.Thread(target=asyncio.run, args=[self._serve()], daemon=True).start()
        wait_for(lambda: is_listening(self.port))

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._connect, "127.0.0.1", self.port)
        await server.serve_forever()

    async def _connect(self, asking: asyncio.StreamReader, back: asyncio.StreamWriter) -> None:
        answering, onward = await asyncio.open_connection("127.0.0.1", self.target)
        await asyncio.gather(self._copy(asking, onward), self._copy(answering, back))

    async def _copy(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            while data := await source.read(2**20):
                self.bytes += len(data)
                if data.startswith((b"GET /", b"HEAD /")):
                    self.requests += 1
                    await asyncio.sleep(DELAY)
                sink.write(data)
                await sink.drain()
        sink.close()


def main() -> None:
    options = parser_with_pages(__doc__, 1_200).parse_args()
    with TemporaryDirectory() as scratch, Minio(Path(scratch, "minio")) as minio:
        (archive := Path(scratch, "scans")).mkdir()
        for number, image in zip(range(options.pages), cycle(images_in(options.scans))):
            with zipfile.ZipFile(archive / f"{number // PAGES_A_ZIP}.zip", "a") as book:
                book.write(image, f"{number}{image.suffix}")
        size = sum(path.stat().st_size for path in archive.iterdir())
        minio.fs.put(str(archive), distant := f"{minio.new_bucket()}/scans", recursive=True)
        relay = Relay(minio.port)
        settings = minio.environment | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.port}"}

        near = measure(archive, Path(scratch, "near"), workers=1)
        far = measure(distant, Path(scratch, "far"), workers=1, **settings)

    fetched, speed = relay.bytes / size, far.rate / near.rate
    print(f"{options.pages} pages in {size / MB:.0f} MB of ZIPs, {relay.requests} requests")
    print(f"pages a second: {near.rate:.1f} from disk, {far.rate:.1f} from S3")
    print(f"transferred {fetched:.2f} times their size (target: at most {MOST_BYTES})")
    print(f"at {DELAY:g} s a request, {speed:.0%} of local speed (target: {LEAST_SPEED:.0%})")
    raise SystemExit(fetched > MOST_BYTES or speed < LEAST_SPEED)


if __name__ == "__main__":
    main()
