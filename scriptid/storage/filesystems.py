"""Opens fsspec's file systems, and turns their errors into ours."""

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
_DISK_DOWN_ERRORS = {
    errno.ENOSPC,
    errno.ESTALE,
    errno.ENOTCONN,
    errno.EHOSTDOWN,
    errno.ETIMEDOUT,
    errno.ENODEV,
}
# S3's refusals that concern the whole bucket, and not one object.
_BUCKET_ERRORS = {"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "NoSuchBucket"}
_AWS_SETTINGS = ("AWS_ENDPOINT_URL", "AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")

_open_filesystems: dict[tuple[object, ...], Any] = {}


def filesystem(url: str) -> tuple[Any, str]:
    """Return a path's or URL's fsspec file system, with no listings cache, and the path in it."""
    from fsspec.core import strip_protocol

    protocol = protocol_of(url).replace("s3a", "s3") or "file"
    # A client keeps the settings that it was made with, and its event loop does not survive a
    # fork. So it is reused only in the same process, and under the same settings.
    key = (protocol, os.getpid(), *(os.environ.get(name) for name in _AWS_SETTINGS))
    if key not in _open_filesystems:
        _open_filesystems[key] = _new_filesystem(protocol)
    return _open_filesystems[key], strip_protocol(without_file_protocol(url))


def _new_filesystem(protocol: str) -> Any:
    import fsspec

    options = _s3_options() if protocol == "s3" else {}
    try:
        return fsspec.filesystem(
            protocol, use_listings_cache=False, skip_instance_cache=True, **options
        )
    except (ValueError, ImportError) as error:
        raise UsageError(f"cannot read {protocol}:// URLs: {error}") from error


def _s3_options() -> dict[str, object]:
    """Return our defaults for s3fs. The user's own checksum and login settings come first."""
    import fsspec
    from botocore.session import Session

    user_settings = fsspec.config.conf.get("s3", {})
    # Reading ahead would fetch Parquet columns that nobody asked for.
    options: dict[str, object] = {"default_cache_type": "none"}
    # Some Ceph servers refuse the checksums that botocore adds to every request by default.
    if "AWS_REQUEST_CHECKSUM_CALCULATION" not in os.environ:
        checksums = {"request_checksum_calculation": "when_required"}
        options["config_kwargs"] = checksums | user_settings.get("config_kwargs", {})
    if not user_settings.keys() & {"anon", "key", "profile"}:
        with storage_access("s3://"):
            options["anon"] = Session().get_credentials() is None
    return options


@contextmanager
def storage_access(url: str) -> Iterator[None]:
    """Wrap a block that reads from `url`.

    Its time counts as waiting. Whatever the storage raises becomes an `Unavailable`, so that the
    file is not taken for damaged, and a later run tries it again.
    """
    try:
        with waiting():
            yield
    except (ScriptidError, MemoryError):
        raise
    except Exception as error:
        error_class, cause = _classify(error, is_remote=bool(protocol_of(url)))
        raise error_class(f"cannot read {printable(redacted(url))}: {cause}") from error


def _classify(error: Exception, is_remote: bool) -> tuple[type[Unavailable], str]:
    """Return the class of ours that a storage error belongs to, and its cause in plain words."""
    s3_code = s3_error_code(error)
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    if s3_code in _BUCKET_ERRORS or getattr(error, "errno", None) in _DISK_DOWN_ERRORS:
        return StorageDown, cause
    if s3_code == "InvalidRange":  # the object has become shorter since it was listed
        return Unavailable, CHANGED
    if s3_code == "InvalidObjectState":
        return Unavailable, "it is in an archival storage class, so restore it first"
    if isinstance(error, FileNotFoundError | NotADirectoryError | UnicodeEncodeError):
        return Missing, "no such file or folder"
    if not is_remote:
        return Unavailable, cause
    if isinstance(error, PermissionError):
        return Unavailable, f"access denied, so check the credentials ({cause})"
    return StorageDown, cause


def s3_error_code(error: Exception) -> str | None:
    """Return S3's own code for an error of s3fs, which keeps botocore's error as the cause."""
    response = getattr(error.__cause__, "response", None)
    return response.get("Error", {}).get("Code") if isinstance(response, dict) else None
