"""Calls the OpenJPEG that Pillow ships, to decode an image's luminance without its colour.

Neither Pillow nor imagecodecs can decode one component alone. The declarations follow `openjpeg.h`,
whose interface is the same throughout version 2.
"""

import ctypes
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache

import numpy as np

from scriptid.archive.decoding.gray import Gray, from_deep
from scriptid.archive.decoding.pillow import NATIVE_LIBRARY

_RAW_CODESTREAM = 0  # OPJ_CODEC_J2K
_PARAMETER_WORDS = 4096  # more than opj_dparameters_t takes
_REDUCE_WORD = 0  # its field cp_reduce
_END_OF_STREAM = c_size_t(-1).value

# The types of the callbacks. Each takes a pointer to user data last, which is not used.
_ReadFunction = ctypes.CFUNCTYPE(c_size_t, c_void_p, c_size_t, c_void_p)
_SkipFunction = ctypes.CFUNCTYPE(c_int64, c_int64, c_void_p)
_SeekFunction = ctypes.CFUNCTYPE(c_int, c_int64, c_void_p)
_MessageFunction = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)


class _Component(ctypes.Structure):
    """The leading fields of opj_image_comp_t."""

    _fields_ = (
        *((name, c_uint32) for name in ("dx", "dy", "w", "h", "x0", "y0", "prec", "bpp")),
        *((name, c_uint32) for name in ("sgnd", "resno_decoded", "factor")),
        ("data", ctypes.POINTER(c_int32)),
    )


class _Image(ctypes.Structure):
    """The leading fields of opj_image_t."""

    _fields_ = (
        *((name, c_uint32) for name in ("x0", "y0", "x1", "y1", "numcomps", "color_space")),
        ("comps", ctypes.POINTER(_Component)),
    )


@cache
def library() -> ctypes.CDLL | None:
    """Return OpenJPEG, or None if this build of Pillow does not expose it."""
    opj = ctypes.CDLL(NATIVE_LIBRARY)
    if not hasattr(opj, "opj_set_decoded_components"):
        return None
    opj.opj_create_decompress.restype = c_void_p
    opj.opj_stream_default_create.restype = c_void_p
    return opj


def first_component(codestream: bytes | bytearray, halvings: int) -> Gray:
    """Decode an image's first component, at a size that is halved so many times."""
    opj = library()
    assert opj
    errors: list[str] = []

    @_MessageFunction
    def note_error(message: bytes, _user_data: object) -> None:
        errors.append(message.decode(errors="replace").strip())

    with ExitStack() as cleanup:
        stream = cleanup.enter_context(_input_stream(opj, codestream))
        codec = c_void_p(opj.opj_create_decompress(_RAW_CODESTREAM))
        cleanup.callback(opj.opj_destroy_codec, codec)
        opj.opj_set_error_handler(codec, note_error, None)

        parameters = (c_uint32 * _PARAMETER_WORDS)()
        opj.opj_set_default_decoder_parameters(parameters)
        parameters[_REDUCE_WORD] = halvings
        wanted_components = (c_uint32 * 1)(0)
        image = ctypes.POINTER(_Image)()
        cleanup.callback(opj.opj_image_destroy, image)
        succeeded = (
            opj.opj_setup_decoder(codec, parameters)
            and opj.opj_read_header(stream, codec, ctypes.byref(image))
            and opj.opj_set_decoded_components(codec, 1, wanted_components, False)
            and opj.opj_decode(codec, stream, image)
        )
        if errors or not succeeded or not image.contents.comps[0].data:
            raise ValueError(errors[0] if errors else "it holds no pixels")
        return _in_eight_bits(image.contents.comps[0])


@contextmanager
def _input_stream(opj: ctypes.CDLL, data: bytes | bytearray) -> Iterator[c_void_p]:
    """Yield an opj_stream_t that reads from memory. Its callbacks live as long as the block."""
    source = io.BytesIO(data)

    @_ReadFunction
    def read(address: int, size: int, _user_data: object) -> int:
        return source.readinto((ctypes.c_char * size).from_address(address)) or _END_OF_STREAM

    @_SkipFunction
    def skip(distance: int, _user_data: object) -> int:
        source.seek(distance, io.SEEK_CUR)
        return distance

    @_SeekFunction
    def seek(offset: int, _user_data: object) -> bool:
        return source.seek(offset) == offset

    is_input = True
    stream = c_void_p(opj.opj_stream_default_create(is_input))
    try:
        opj.opj_stream_set_read_function(stream, read)
        opj.opj_stream_set_skip_function(stream, skip)
        opj.opj_stream_set_seek_function(stream, seek)
        opj.opj_stream_set_user_data_length(stream, c_uint64(len(data)))
        yield stream
    finally:
        opj.opj_stream_destroy(stream)


def _in_eight_bits(component: _Component) -> Gray:
    """Copy a decoded component out of OpenJPEG's memory, as values from 0 to 255."""
    samples = np.ctypeslib.as_array(component.data, (component.h, component.w))
    bits = component.prec
    if component.sgnd:
        samples += 2 ** (bits - 1)
    if bits > 8:
        return from_deep(samples)
    if bits < 8:
        samples *= 255 // (2**bits - 1)
    return samples.astype(np.uint8)
