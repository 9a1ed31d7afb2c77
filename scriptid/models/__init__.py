"""Load models and name them by fingerprint. A model is a folder of data: two networks and JSON."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime

from scriptid.errors import ScriptidError
from scriptid.records import Analysis, Scan
from scriptid.vision.analyser import VERSION, Analyser
from scriptid.vision.classifier import NetworkClassifier
from scriptid.vision.lesson import Lesson
from scriptid.vision.segmenter import NetworkSegmenter

FORMAT = 1
FILES = ("model.json", "detector.onnx", "classifier.onnx")
SHIPPED = Path(__file__).with_name("default")


@dataclass(frozen=True)
class Model:
    fingerprint: str
    segmenter: str  # the fingerprint of the part that finds lines
    analyser: Analyser

    def analyse(
        self,
        scan: Scan,
        *,
        expect: Sequence[str] = (),
        words: bool = False,
        segmentation: bytes | None = None,
    ) -> Analysis:
        """Label one page. `expect` holds the codes of scripts that are known to be likely."""
        return self.analyser.analyse(scan, expect, words, segmentation)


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


def describe(networks: Mapping[str, bytes], about: dict[str, Any]) -> bytes:
    """Return the `model.json` that says `about` of these networks."""
    about = about | {"format": FORMAT}
    return json.dumps(about | {"sha256": _digests(networks, about)}).encode() + b"\n"


def _digests(files: Mapping[str, bytes], about: dict[str, Any]) -> dict[str, str]:
    said = json.dumps({key: about[key] for key in about.keys() - {"sha256"}}, sort_keys=True)
    contents = {**files, "model.json": said.encode()}
    return {name: hashlib.sha256(contents[name]).hexdigest() for name in FILES}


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
        for name, digest in _digests(files, about).items():
            if about["sha256"][name] != digest:
                raise ScriptidError(f"The model's {name} is damaged. Copy the model again.")
        detector = {"detector.onnx": files["detector.onnx"]}
        detect = network(files["detector.onnx"])
        segmenter = NetworkSegmenter(lambda page: detect(page)[0])
        analyser = Analyser(segmenter, _classifier(files, about), about["calibration"])
        return Model(fingerprint(files), fingerprint(detector), analyser)
    except (KeyError, TypeError, ValueError) as error:
        raise ScriptidError(
            f"The model's model.json is damaged ({error!r}). Copy the model again."
        ) from error


def network(weights: bytes) -> Callable[[np.ndarray], list[np.ndarray]]:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # no two pages have the same shape
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {"pixels": pixels})


def frame_network(files: Mapping[str, bytes]) -> Callable[[np.ndarray], list[np.ndarray]]:
    """Return what gives standard windows their answers and features, by window and frame."""
    run = network(files["classifier.onnx"])
    return lambda windows: [output[:, :, 0].transpose(0, 2, 1) for output in run(windows)]


def _classifier(files: Mapping[str, bytes], about: dict[str, Any]) -> NetworkClassifier:
    run, known = frame_network(files), about["classes"]
    lesson = Lesson.parse(about["lesson"]) if "lesson" in about else None

    def reader(windows: np.ndarray) -> np.ndarray:
        answers, features = run(windows)
        return lesson.amend(answers, features, known) if lesson else answers

    return NetworkClassifier(reader, lesson.classes(known) if lesson else known)
