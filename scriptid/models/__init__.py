"""Load models and name them by fingerprint. A model is a folder of data, never of code."""

import hashlib
import io
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from scriptid.errors import ScriptidError
from scriptid.models.description import DESCRIPTION, Description, describe, read_description
from scriptid.models.runtime import frame_network, network, prepare_process
from scriptid.records import Analysis, Scan
from scriptid.storage import filesystem
from scriptid.vision.analyser import VERSION, Analyser, Classifier, Segmenter
from scriptid.vision.calibration import Calibration
from scriptid.vision.classification.adapter import AdapterHead
from scriptid.vision.classification.cascade import Cascade, Doubt
from scriptid.vision.classification.classifier import NetworkClassifier
from scriptid.vision.classification.lessons import Lessons, Teaching
from scriptid.vision.detection.maps import Map
from scriptid.vision.detection.segmenter import NetworkSegmenter
from scriptid.vision.inputs import Channels, FrameNetwork
from scriptid.vision.samples import SampleLabel

__all__ = ["Model", "describe", "load_model", "model_files", "prepare_process"]

LESSONS = "lessons.npz"
PARTS = ("detector.onnx", "classifier.onnx", "scout.onnx", "method.npz", LESSONS)
SHIPPED = Path(__file__).with_name("default")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """A loaded model. It can be pickled, and shared among threads."""

    fingerprint: str
    segmenter: str  # the fingerprint of the part that finds lines
    analyser: Analyser = field(repr=False, compare=False)
    files: Mapping[str, bytes] = field(repr=False, compare=False)  # for an index to copy

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "Model":
        """Make a model ready to run. It uses only the thread that calls it."""
        try:
            description = read_description(files)
            if description["outputs"]["detector"] != [each.name.lower() for each in Map]:
                raise ValueError("the detector's outputs are unknown")
            detect = network(files["detector.onnx"])
            segmenter = NetworkSegmenter(lambda page: detect(page)["maps"])
            analyser = _analyser(segmenter, files, description)
        except (KeyError, TypeError, ValueError) as error:
            raise ScriptidError(
                f"The model's model.json is damaged ({error!r}). Copy the model again."
            ) from error
        name = fingerprint(files)
        log.info("Loaded model %s", name)
        return cls(name, fingerprint({"detector.onnx": files["detector.onnx"]}), analyser, files)

    def analyse(
        self,
        scan: Scan,
        *,
        expect: Sequence[str] = (),
        words: bool = False,
        segmentation: bytes | None = None,
        sample: bool = False,
    ) -> Analysis:
        """Label one page.

        `expect` holds the codes of scripts that are known to be likely. With `words`, each word is
        labelled too. An earlier analysis's `segmentation` saves finding the lines again. With
        `sample`, a few scraps of the page are kept for `screen`.
        """
        return self.analyser.analyse(scan, expect, words, segmentation, sample)

    def screen(self, sample: bytes, expect: Sequence[str] = ()) -> SampleLabel:
        """Return the main script from the `sample` of any model's analysis."""
        return self.analyser.screen(sample, expect)

    def __reduce__(self) -> tuple[Callable[..., "Model"], tuple[Mapping[str, bytes]]]:
        return self.from_files, (self.files,)


def load_model(name: str | os.PathLike[str] | Model = "default") -> Model:
    """Return the shipped model, or the one in a folder or at a URL. Load once, and use often."""
    return name if isinstance(name, Model) else Model.from_files(model_files(name))


def model_files(name: str | os.PathLike[str] = "default") -> dict[str, bytes]:
    """Return the files of the shipped model, or of the one in a folder or at a URL."""
    if name == "default":
        return _listed(lambda file: (SHIPPED / file).read_bytes())
    storage, folder = filesystem(os.fspath(name))
    try:
        return _listed(lambda file: storage.cat_file(f"{folder}/{file}"))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise ScriptidError(
            f"There is no model at {folder}. Name `default`, or a folder that holds {DESCRIPTION} "
            "and the files that it lists."
        ) from error
    except OSError as error:
        raise ScriptidError(
            f"The model at {folder} cannot be read ({error}). "
            "Check its permissions, or name a copy of it."
        ) from error


def _listed(read: Callable[[str], bytes]) -> dict[str, bytes]:
    """Return a model's description, and each of the other files that it names."""
    text = read(DESCRIPTION)
    # Damage and a newer format are for `Model.from_files` to report.
    return {DESCRIPTION: text} | {n: read(n) for n in PARTS if f'"{n}"'.encode() in text}


def fingerprint(files: Mapping[str, bytes]) -> str:
    """Return a name that changes with the weights, and with the code that applies them."""
    digest = hashlib.sha256(f"vision {VERSION}".encode())
    for name in sorted(files):
        digest.update(name.encode() + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:16]


def load_network(weights: bytes, description: Description) -> FrameNetwork:
    """Return a classifier or a scout, without any adapter."""
    channels = Channels.parse(description["outputs"]["classifier"])
    return FrameNetwork(frame_network(weights), tuple(description["classes"]), channels)


def _analyser(
    segmenter: Segmenter, files: Mapping[str, bytes], description: Description
) -> Analyser:
    """Put together an analyser from a model's files, with each optional part that it has."""
    main = load_network(files["classifier.onnx"], description)
    teaching = None
    if "adapter" in description:
        head = AdapterHead.parse(description["adapter"])
        if LESSONS in files:
            teaching = Teaching(main, head, Lessons(**_arrays(files[LESSONS])))
        else:  # a model that was taught before format 3, whose head applies to every page
            main = head.on(main)
    calibration = Calibration(**description["calibration"])
    cascade = None
    if "scout.onnx" in files:
        trusted = Doubt(calibration.scout_doubt, calibration.scout_handwriting)
        cascade = Cascade(load_network(files["scout.onnx"], description), main, trusted)
    classifier: Classifier = NetworkClassifier(main, cascade)
    if "method" in description:
        classifier = _published_method(description["method"], files["method.npz"], classifier)
    return Analyser(segmenter, classifier, calibration, teaching)


def _published_method(name: str, learnt: bytes, networks: Classifier) -> Classifier:
    from scriptid.methods import method_named  # the shipped model does without
    from scriptid.methods.classifier import MethodClassifier

    return MethodClassifier(method_named(name), _arrays(learnt), networks)


def _arrays(data: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(data), allow_pickle=False))
