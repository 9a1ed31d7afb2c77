import zipfile
from fractions import Fraction

import av
import numpy as np
import pytest

import scriptid
from scriptid.archive import read_file
from scriptid.archive.formats.video import decoder
from scriptid.storage.blobs import Local, Memory
from tests.clips import picture, write_clip

CAPTIONS = [(0.4, 2, "The library opens at nine"), (3, 5, "Please bring your reader's card")]


def spans(path):
    return [(ref.time, ref.until) for ref, _ in read_file(path)]


def about(captions):
    return [pytest.approx(caption[:2], abs=0.45) for caption in captions]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clips") / "talk.mkv", 5, CAPTIONS)


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *[("mp4", "libx264"), ("mov", "mpeg4"), ("webm", "libvpx-vp9"), ("avi", "mpeg4")],
        *[("avi", "libx264"), ("mpg", "mpeg2video"), ("mts", "libx264")],
    ],
)
def test_each_caption_is_a_page_with_its_times(suffix, codec, tmp_path):
    path = write_clip(tmp_path / f"talk.{suffix}", 5, CAPTIONS, codec)

    pages = list(scriptid.identify(path))

    assert [(page.document, page.page, page.script) for page in pages] == [
        (str(path), 1, "Latn"),
        (str(path), 2, "Latn"),
    ]
    assert [(page.time, page.until) for page in pages] == about(CAPTIONS)
    first, second = ([r for r in page.regions if r.level == "line"] for page in pages)
    assert (pages[0].width, pages[0].height) == (640, 360)
    assert 290 < first[0].y < 320 and first[0].width < second[0].width


def test_a_caption_that_outlasts_its_shots_is_one_page_until_one_digit_changes(tmp_path):
    captions = [(0, 10, "Reading room, shelf 1"), (10, 12, "Reading room, shelf 4")]
    assert spans(write_clip(tmp_path / "long.mp4", 12, captions)) == about(captions)


def test_a_clip_without_text_is_one_page(tmp_path):
    [page] = scriptid.identify(write_clip(tmp_path / "scenery.mp4", 5))
    assert (page.script, page.time, page.until) == ("Zxxx", 0, 5)


def test_a_clip_in_a_zip_is_a_document(clip, tmp_path):
    with zipfile.ZipFile(tmp_path / "films.zip", "w", zipfile.ZIP_DEFLATED) as container:
        container.write(clip, "talk.mkv")
    assert spans(tmp_path / "films.zip") == spans(clip) == about(CAPTIONS)


def test_frames_are_the_same_in_any_order(clip):
    video = decoder.Decoder(Local(str(clip)))
    expected = {time: video.pixels(frame) for time, frame in video.frames()}
    for time in np.random.default_rng(0).choice([*expected], 6):
        assert np.array_equal(video.pixels(video.frame_at(time)), expected[time])


def test_a_phone_clip_with_wide_pixels_is_shown_as_a_player_does(tmp_path):
    stored = picture(0, CAPTIONS[0][2], (640, 360)).rotate(-90, expand=True).resize((180, 640))
    with av.open(tmp_path / "phone.mp4", "w") as container:
        stream = container.add_stream("libx264", 25)
        stream.width, stream.height = stored.size
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90)
        container.mux(stream.encode(av.VideoFrame.from_image(stored)) + stream.encode())

    [page] = scriptid.identify(tmp_path / "phone.mp4")

    assert (page.width, page.height, page.script) == (640, 360, "Latn")
    assert page.regions[0].y > 290


@pytest.mark.parametrize(
    ("suffix", "options"), [("mkv", {}), ("avi", {}), ("mp4", {"movflags": "faststart"})]
)
def test_a_truncated_clip_keeps_its_first_pages_and_adds_a_failed_one(suffix, options, tmp_path):
    path = write_clip(tmp_path / f"cut.{suffix}", 5, CAPTIONS, "mpeg4", **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    kept, failed = scriptid.identify(path)

    assert (kept.script, [(kept.time, kept.until)]) == ("Latn", about(CAPTIONS[:1]))
    assert (failed.page, failed.status) == (2, "failed")
    assert "truncated video" in failed.error


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile talk.mkv\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\ntalk.mkv\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_does_not_open_the_file_that_it_names(clip, text, monkeypatch):
    monkeypatch.chdir(clip.parent)
    (clip.parent / "list.mp4").write_text(text)
    assert [page.status for page in scriptid.identify("list.mp4")] == ["failed"]
    with pytest.raises(av.FFmpegError):
        decoder.Decoder(Memory(text.encode()))


@pytest.mark.parametrize(
    ("limit", "unit"), [("LONGEST_SECONDS", "seconds"), ("FRAME_PIXELS", "pixels")]
)
def test_a_clip_past_a_limit_is_refused(clip, limit, unit, monkeypatch):
    monkeypatch.setattr(decoder, limit, 3)
    [page] = scriptid.identify(clip)
    assert page.error.startswith("too large") and unit in page.error
