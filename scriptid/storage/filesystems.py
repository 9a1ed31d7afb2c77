"""Opens fsspec's file systems, and puts their errors in plain words."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scriptid.errors import CHANGED, Missing, ScriptidError, StorageDown, Unavailable, UsageError
from scriptid.storage.names import printable
from scriptid.storage.urls import protocol_of, redacted, without_file_protocol
from scriptid.storage.waiting import waiting

# A lost mount, or a full disk.
_DISK_DOWN = {
    errno.ENOSPC,
    errno.ESTALE,
    errno.ENOTCONN,
    errno.EHOSTDOWN,
    errno.ETIMEDOUT,
    errno.ENODEV,
}
# S3's refusals that concern the whole bucket, and not one object.
_LOCKED_OUT = {"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "NoSuchBucket"}
_AWS_SETTINGS = ("AWS_ENDPOINT_URL", "AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
_opened: dict[tuple[object, ...], Any] = {}


def filesystem(url: str) -> tuple[Any, str]:
    """Return a path's or URL's fsspec file system, with no listings cache, and the path in it."""
    from fsspec.core import strip_protocol

    protocol = protocol_of(url).replace("s3a", "s3") or "file"
    # A client keeps the settings that it was made with, and its event loop ends at a fork.
    key = (protocol, os.getpid(), *(os.environ.get(name) for name in _AWS_SETTINGS))
    if key not in _opened:
        _opened[key] = _open(protocol)
    return _opened[key], strip_protocol(without_file_protocol(url))


def _open(protocol: str) -> Any:
    import fsspec

    options: dict[str, object] = {"use_listings_cache": False, "skip_instance_cache": True}
    if protocol == "s3":
        from botocore.session import Session

        options["default_cache_type"] = "none"  # reading ahead fetches unwanted Parquet columns
        # Some Ceph servers refuse the checksums that botocore adds to every request by default.
        if "AWS_REQUEST_CHECKSUM_CALCULATION" not in os.environ:
            users = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
            options["config_kwargs"] = {"request_checksum_calculation": "when_required"} | users
        if not fsspec.config.conf.get("s3", {}).keys() & {"anon", "key", "profile"}:
            with reaching("s3://"):
                options["anon"] = Session().get_credentials() is None
    try:
        return fsspec.filesystem(protocol, **options)
    except (ValueError, ImportError) as error:
        raise UsageError(f"cannot read {protocol}:// URLs: {error}") from error


@contextmanager
def reaching(url: str) -> Iterator[None]:
    """Turn whatever the storage raises into `Unavailable`, so that no file is blamed for it."""
    try:
        with waiting():
            yield
    except (ScriptidError, MemoryError):
        raise
    except Exception as error:
        answer = getattr(error.__cause__, "response", None)  # s3fs keeps S3's own error there
        code = answer.get("Error", {}).get("Code") if isinstance(answer, dict) else None
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if code in _LOCKED_OUT or getattr(error, "errno", None) in _DISK_DOWN:
            kind: type[Unavailable] = StorageDown
        elif code == "InvalidRange":
            kind, cause = Unavailable, CHANGED
        elif code == "InvalidObjectState":
            kind, cause = Unavailable, "it is in an archival storage class, so restore it first"
        elif isinstance(error, FileNotFoundError | NotADirectoryError | UnicodeEncodeError):
            kind, cause = Missing, "no such file or folder"
        elif isinstance(error, PermissionError) and protocol_of(url):
            kind, cause = Unavailable, f"access denied, so check the credentials ({cause})"
        else:
            kind = StorageDown if protocol_of(url) else Unavailable
        raise kind(f"cannot read {printable(redacted(url))}: {cause}") from error
