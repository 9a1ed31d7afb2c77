"""Calls the OpenJPEG that Pillow ships, for what Pillow does not offer: luminance without colour.

The declarations follow `openjpeg.h`, whose interface is the same throughout version 2.
"""

import ctypes as c
import io
from contextlib import ExitStack
from functools import cache

import numpy as np

from scriptid.archive.decoding.gray import Gray, from_deep
from scriptid.archive.decoding.pillow import NATIVE_LIBRARY

_RAW_CODESTREAM = 0  # OPJ_CODEC_J2K
_PARAMETER_WORDS = 4096  # more than opj_dparameters_t takes; its first word is cp_reduce
_END_OF_STREAM = c.c_size_t(-1).value
_Read = c.CFUNCTYPE(c.c_size_t, c.c_void_p, c.c_size_t, c.c_void_p)
_Skip = c.CFUNCTYPE(c.c_int64, c.c_int64, c.c_void_p)
_Seek = c.CFUNCTYPE(c.c_int, c.c_int64, c.c_void_p)
_Message = c.CFUNCTYPE(None, c.c_char_p, c.c_void_p)


class _Component(c.Structure):
    _fields_ = (
        *((name, c.c_uint32) for name in ("dx", "dy", "w", "h", "x0", "y0", "prec", "bpp")),
        *((name, c.c_uint32) for name in ("sgnd", "resno_decoded", "factor")),
        ("data", c.POINTER(c.c_int32)),
    )


class _Image(c.Structure):
    _fields_ = (
        *((name, c.c_uint32) for name in ("x0", "y0", "x1", "y1", "numcomps", "color_space")),
        ("comps", c.POINTER(_Component)),
    )


@cache
def library() -> c.CDLL | None:
    """Return OpenJPEG, or None where Pillow's build hides it, as on Windows."""
    found = c.CDLL(NATIVE_LIBRARY)
    if not hasattr(found, "opj_set_decoded_components"):
        return None
    found.opj_create_decompress.restype = found.opj_stream_default_create.restype = c.c_void_p
    return found


def first_component(codestream: bytes | bytearray, halvings: int) -> Gray:
    opj = library()
    assert opj
    source, errors = io.BytesIO(codestream), []

    def read(buffer: int, size: int, _: object) -> int:
        return source.readinto((c.c_char * size).from_address(buffer)) or _END_OF_STREAM

    def skip(distance: int, _: object) -> int:
        source.seek(distance, io.SEEK_CUR)
        return distance

    callbacks = _Read(read), _Skip(skip), _Seek(lambda to, _: source.seek(to) == to)
    complain = _Message(lambda text, _: errors.append(text.decode(errors="replace").strip()))
    with ExitStack() as made:
        stream = c.c_void_p(opj.opj_stream_default_create(True))
        made.callback(opj.opj_stream_destroy, stream)
        opj.opj_stream_set_read_function(stream, callbacks[0])
        opj.opj_stream_set_skip_function(stream, callbacks[1])
        opj.opj_stream_set_seek_function(stream, callbacks[2])
        opj.opj_stream_set_user_data_length(stream, c.c_uint64(len(codestream)))
        codec = c.c_void_p(opj.opj_create_decompress(_RAW_CODESTREAM))
        made.callback(opj.opj_destroy_codec, codec)
        opj.opj_set_error_handler(codec, complain, None)
        parameters, image = (c.c_uint32 * _PARAMETER_WORDS)(), c.POINTER(_Image)()
        made.callback(opj.opj_image_destroy, image)
        opj.opj_set_default_decoder_parameters(parameters)
        parameters[0] = halvings
        decoded = (
            opj.opj_setup_decoder(codec, parameters)
            and opj.opj_read_header(stream, codec, c.byref(image))
            and opj.opj_set_decoded_components(codec, 1, c.byref(c.c_uint32(0)), False)
            and opj.opj_decode(codec, stream, image)
        )
        if errors or not decoded or not image.contents.comps[0].data:
            raise ValueError(errors[0] if errors else "it holds no pixels")
        return _eight_bits(image.contents.comps[0])


def _eight_bits(component: _Component) -> Gray:
    samples = np.ctypeslib.as_array(component.data, (component.h, component.w))
    if component.sgnd:
        samples += 1 << component.prec - 1
    if component.prec > 8:
        return from_deep(samples)
    if component.prec < 8:
        samples *= 255 // ((1 << component.prec) - 1)
    return samples.astype(np.uint8)
