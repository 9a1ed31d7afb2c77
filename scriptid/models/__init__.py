"""Load models and name them by fingerprint. A model is a folder of data, never of code."""

import hashlib
import io
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scriptid.errors import ScriptidError
from scriptid.models.runtime import frame_network, network, prepare_process
from scriptid.records import Analysis, Scan
from scriptid.vision.analyser import VERSION, Analyser, Classifier
from scriptid.vision.classification.adapter import AdapterHead
from scriptid.vision.classification.classifier import NetworkClassifier
from scriptid.vision.detection.segmenter import NetworkSegmenter

FORMAT = 1
ABOUT = "model.json"  # lists the other files, with their checksums
PARTS = ("detector.onnx", "classifier.onnx", "scout.onnx", "method.npz")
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


def load_model(name: str | os.PathLike[str] = "default") -> Model:
    """Return the shipped model, or the one in a folder or at a URL. Load once, and use often."""
    return model_from_files(model_files(os.fspath(name)))


def model_files(name: str = "default") -> dict[str, bytes]:
    """Return the files of the shipped model, or of the one in a folder or at a URL."""
    if name == "default":
        return _listed(lambda file: (SHIPPED / file).read_bytes())
    from fsspec.core import url_to_fs  # slow to import, and the shipped model does without

    storage, folder = url_to_fs(name)
    try:
        return _listed(lambda file: storage.cat_file(f"{folder}/{file}"))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise ScriptidError(
            f"There is no model at {folder}. Name `default`, or a folder that holds {ABOUT} "
            "and the files that it lists."
        ) from error
    except OSError as error:
        raise ScriptidError(
            f"The model at {folder} cannot be read ({error}). "
            "Check its permissions, or name a copy of it."
        ) from error


def _listed(read: Callable[[str], bytes]) -> dict[str, bytes]:
    about = read(ABOUT)
    # Damage and a newer format are for `model_from_files` to report.
    return {ABOUT: about} | {name: read(name) for name in PARTS if f'"{name}"'.encode() in about}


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
    contents = {**files, ABOUT: said.encode()}
    return {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}


def model_from_files(files: Mapping[str, bytes]) -> Model:
    """Make a model ready to run on one thread, which is what a worker has."""
    prepare_process()
    try:
        about = json.loads(files[ABOUT])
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
        classifier: Classifier = _classifier(files, about)
        if "method" in about:
            classifier = _method(about["method"], files["method.npz"], classifier)
        analyser = Analyser(segmenter, classifier, about["calibration"])
        return Model(fingerprint(files), fingerprint(detector), analyser)
    except (KeyError, TypeError, ValueError) as error:
        raise ScriptidError(
            f"The model's model.json is damaged ({error!r}). Copy the model again."
        ) from error


def _classifier(files: Mapping[str, bytes], about: dict[str, Any]) -> NetworkClassifier:
    run, known = frame_network(files["classifier.onnx"]), about["classes"]
    lesson = AdapterHead.parse(about["lesson"]) if "lesson" in about else None

    def reader(windows: np.ndarray) -> np.ndarray:
        answers, features = run(windows)
        return lesson.amend(answers, features, known) if lesson else answers

    classes = lesson.classes(known) if lesson else known
    if "scout.onnx" not in files:
        return NetworkClassifier(reader, classes)
    scout = frame_network(files["scout.onnx"])
    return NetworkClassifier(reader, classes, lambda windows: scout(windows)[0])


def _method(name: str, arrays: bytes, network: Classifier) -> Classifier:
    from scriptid.methods import method_named  # the shipped model does without
    from scriptid.methods.classifier import MethodClassifier

    learnt = dict(np.load(io.BytesIO(arrays), allow_pickle=False))
    return MethodClassifier(method_named(name), learnt, network)
