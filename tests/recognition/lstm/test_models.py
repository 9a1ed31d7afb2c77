"""With Tesseract's real models, and with some that its own tools make."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from scriptid.recognition.crops.crop import Crop, text_of
from scriptid.recognition.crops.strips import cut_strips
from scriptid.recognition.engines import tesseract
from scriptid.recognition.lstm import traineddata
from scriptid.recognition.lstm.model import Model
from scriptid.recognition.lstm.network import Network
from scriptid.recognition.lstm.word_list import WordList
from scriptid.recognition.routes import Route
from scriptid.vision.lines import Line
from tests.programs import require, tesseract_models
from tests.recognition.typeset import ENGLISH, FIRST_ROW, FRENCH, LEFT, typeset

USUAL_LAYERS = "[1,48,0,1 Ct3,3,16 Mp3,3 Lfys16 Lfx24 Lrx24 Lfx32 O1c1]"
RUSSIAN = "Все люди рождаются свободными"  # noqa: RUF001
NO_RECOGNISERS = {"osd", "equ"}


def file_of(name):
    require(name in tesseract_models(), f"Tesseract lacks the model {name}")
    return tesseract.models_folder() / f"{name}.traineddata"


def crop_of(text):
    middle = FIRST_ROW + 20
    line = Line(np.array([(LEFT, middle), (1000.0, middle)]), height=34)
    [strip] = cut_strips(np.array(typeset([text])), [line])
    return Crop.of(None, strip, 0, strip.width, "Latn")


def image_of(text):
    return crop_of(text).image()


def trained(folder, layers):
    """Return the files of a barely trained model: one with floats, and one with integers."""
    require(shutil.which("lstmtraining"), "Tesseract's training tools are not installed")

    def run(*command):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    Image.fromarray(image_of("ab")).resize((90, 60)).save(folder / "line.png")
    (folder / "line.box").write_text("a 0 0 90 60 0\nb 0 0 90 60 0\n\t 0 0 90 60 0\n")
    run("tesseract", "line.png", "line", "--psm", "13", "-c", "tessedit_train_line_recognizer=1")
    (folder / "lines").write_text("line.lstmf\n")
    training = "lstmtraining", f"--traineddata={file_of('eng')}"
    options = f"--net_spec={layers}", "--train_listfile=lines", "--max_iterations=2"
    run(*training, *options, "--weight_range=0.5", "--model_output=new")
    saving = *training, "--stop_training", "--continue_from=new_checkpoint"
    run(*saving, "--model_output=floats.traineddata")
    run(*saving, "--model_output=integers.traineddata", "--convert_to_int")
    return folder / "floats.traineddata", folder / "integers.traineddata"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("eng", ENGLISH[0]),
        ("fra", FRENCH[0]),
        ("Latin", FRENCH[1]),
        ("rus", RUSSIAN),
    ],
)
def test_a_line_is_read_with_its_words_in_place(name, text):
    image = image_of(text)
    words = Model(file_of(name)).read(image, gaps_are_spaces=True)
    assert text_of(words) == text
    assert min(word.confidence for word in words) > 0.8
    for word in words[:-1]:
        end = round(word.span[1])
        assert (image[:, end - 6 : end + 6] > 128).all(axis=0).any(), "it ends at a gap"


def test_noise_has_a_low_confidence_and_an_empty_image_does_no_harm():
    model = Model(file_of("eng"))
    blots = np.random.default_rng(0).choice(np.uint8([0, 255]), (8, 150)).repeat(4, 0).repeat(4, 1)
    words = model.read(np.pad(blots, 8, constant_values=255), gaps_are_spaces=True)
    assert np.mean([word.confidence for word in words]) < 0.4
    for shape in ((1, 1), (40, 2), (40, 900)):
        words = model.read(np.full(shape, 255, np.uint8), gaps_are_spaces=True)
        assert len(text_of(words)) <= 3


def test_every_installed_model_can_be_taken_apart():
    file_of("eng")
    for name in tesseract_models() - NO_RECOGNISERS:
        data = traineddata.load(file_of(name))
        assert max(map(max, data.codes)) < len(data.weights.softmax) > data.blank, name


@pytest.mark.parametrize(("name", "word"), [("eng", "community"), ("hin", "स्वतंत्रता")])
def test_a_word_list_has_whole_words(name, word):
    data = traineddata.load(file_of(name))
    words = WordList(data.word_list, data.characters)
    assert word in words
    assert not any(other in words for other in ("", word[::-1], word + word, "\N{SNOWMAN}"))


def test_a_model_with_floats_gives_what_its_copy_with_integers_does(tmp_path):
    image = np.array(Image.fromarray(image_of(ENGLISH[0])).resize((600, 48)))
    of_floats, of_integers = (
        Network(traineddata.load(file).weights).probabilities(image)
        for file in trained(tmp_path, USUAL_LAYERS)
    )
    change_along_line = abs(of_floats - of_floats.mean(axis=0)).mean()
    assert abs(of_floats - of_integers).mean() < 0.2 * change_along_line


def test_a_model_with_other_layers_fails_its_pages_and_names_a_command(shelf, tmp_path):
    file, _ = trained(tmp_path, "[1,48,0,1 Ct3,3,16 Mp3,3 Lfys16 Lbx24 O1c1]")
    shutil.copy(file, shelf.models / "own.traineddata")
    shelf.add("1.png", ENGLISH)
    [failure] = shelf.read("{engine = 'tesseract', model = 'own'}").first_failures
    _, _, command = failure.error.partition("Give its route ")
    shelf.read(f"{{engine = 'tesseract', model = 'eng', {command}}}")
    assert shelf.lines() == ENGLISH


@pytest.mark.parametrize("share", [0, 0.00001, 0.05, 0.5])
def test_a_model_that_is_cut_short_is_damaged(tmp_path, share):
    data = file_of("eng").read_bytes()
    (file := tmp_path / "eng.traineddata").write_bytes(data[: int(share * len(data))])
    with pytest.raises(traineddata.DamagedModel):
        traineddata.load(file)


@pytest.mark.parametrize("joined", ["eng+rus", "rus+eng"])
@pytest.mark.parametrize("text", [ENGLISH[0], "люди рождаются свободными", RUSSIAN])
def test_joined_models_each_read_their_own_script(text, joined):
    file_of("rus")
    [words] = tesseract.ENGINE.read(Route("tesseract", (joined,)), [crop_of(text)], None)
    assert text_of(words) == text
