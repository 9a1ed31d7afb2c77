"""Makes the buckets of some s3:// URLs, once the server answers. `compose.yaml` runs it first."""

import sys
import time
from urllib.parse import urlsplit

import s3fs
from botocore.exceptions import EndpointConnectionError

PATIENCE = 60  # seconds


def make_buckets(urls: list[str]) -> None:
    storage = s3fs.S3FileSystem(use_listings_cache=False)
    for url in map(urlsplit, urls):
        if url.scheme == "s3":
            storage.makedirs(url.netloc, exist_ok=True)


if __name__ == "__main__":
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            make_buckets(sys.argv[1:])
            break
        except (OSError, EndpointConnectionError):
            if time.monotonic() > deadline:
                raise
            time.sleep(1)
