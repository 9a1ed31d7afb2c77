"""Load models and name them by fingerprint. A model is a folder of data: two networks and JSON."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import onnxruntime

from scriptid.errors import ScriptidError
from scriptid.records import Analysis, Scan
from scriptid.vision.analyser import VERSION, Analyser
from scriptid.vision.classifier import NetworkClassifier
from scriptid.vision.segmenter import Network, NetworkSegmenter

FORMAT = 1
FILES = ("model.json", "detector.onnx", "classifier.onnx")
SHIPPED = Path(__file__).with_name("default")


@dataclass(frozen=True)
class Model:
    fingerprint: str
    analyser: Analyser

    def analyse(self, scan: Scan, *, expect: Sequence[str] = (), words: bool = False) -> Analysis:
        """Label one page. `expect` holds the codes of scripts that are known to be likely."""
        return self.analyser.analyse(scan, expect=expect, words=words)


def model_files(name: str = "default") -> dict[str, bytes]:
    """Return the files of the shipped model, or of the one in a folder or at a URL."""
    if name == "default":
        return {file: (SHIPPED / file).read_bytes() for file in FILES}
    from fsspec.core import url_to_fs  # slow to import, and the shipped model does without

    storage, folder = url_to_fs(name)
    try:
        return {file: storage.cat_file(f"{folder}/{file}") for file in FILES}
    except (FileNotFoundError, NotADirectoryError) as error:
        raise ScriptidError(
            f"There is no model at {folder}. Name a folder that holds {', '.join(FILES)}, "
            "or `default`."
        ) from error
    except OSError as error:
        raise ScriptidError(f"The model at {folder} cannot be read: {error}") from error


def fingerprint(files: Mapping[str, bytes]) -> str:
    """Return a name that changes with the weights, and with the code that applies them."""
    digest = hashlib.sha256(f"vision {VERSION}".encode())
    for name in sorted(files):
        digest.update(name.encode() + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:16]


def load_model(files: Mapping[str, bytes]) -> Model:
    """Make a model ready to run on one thread, which is what a worker has."""
    cv2.setNumThreads(1)
    try:
        about = json.loads(files["model.json"])
        if about["format"] > FORMAT:
            raise ScriptidError(
                f"The model has format {about['format']}, and this release reads up to {FORMAT}. "
                "Upgrade scriptid."
            )
        for name, digest in about["sha256"].items():
            if hashlib.sha256(files[name]).hexdigest() != digest:
                raise ScriptidError(f"The model's {name} is damaged. Copy the model again.")
        segmenter = NetworkSegmenter(network(files["detector.onnx"]))
        classifier = NetworkClassifier(network(files["classifier.onnx"]), about["classes"])
        return Model(fingerprint(files), Analyser(segmenter, classifier, about["calibration"]))
    except (KeyError, TypeError, ValueError) as error:
        raise ScriptidError(
            f"The model's model.json is damaged ({error!r}). Copy the model again."
        ) from error


def network(weights: bytes) -> Network:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # no two pages have the same shape
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {"pixels": pixels})[0]
