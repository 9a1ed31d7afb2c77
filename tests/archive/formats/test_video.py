import zipfile
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

import scriptid
from scriptid.archive import read_file
from scriptid.archive.formats.video import decoder
from scriptid.archive.references import Document, File
from scriptid.storage.blobs import LocalBlob, MemoryBlob
from tests.archive.builders import Survey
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
    video = decoder.Decoder(LocalBlob(str(clip)))
    expected = {time: video.pixels(frame) for time, frame in video.frames()}
    for time in np.random.default_rng(0).choice([*expected], 6):
        assert np.array_equal(video.pixels(video.frame_at(time)), expected[time])


def test_a_phone_clip_with_wide_pixels_is_shown_as_a_player_does(tmp_path):
    stored = picture(0, CAPTIONS[0][2], (640, 360)).rotate(-90, expand=True).resize((180, 640))
    with av.open(tmp_path / "phone.mp4", "w") as container:
        stream = container.add_stream("libx264", 25)
        stream.cctx.width, stream.cctx.height = stored.size
        stream.cctx.sample_aspect_ratio = Fraction(2)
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
        decoder.Decoder(MemoryBlob(text.encode()))


@pytest.mark.parametrize(
    ("limit", "unit"), [("LONGEST_SECONDS", "seconds"), ("FRAME_PIXELS", "pixels")]
)
def test_a_clip_past_a_limit_is_refused(clip, limit, unit, monkeypatch):
    monkeypatch.setattr(decoder, limit, 3)
    [page] = scriptid.identify(clip)
    assert page.error.startswith("too large") and unit in page.error


def write_frames(path, frames, codec="libx264", prepare=lambda stream: None, **options):
    """`frames` are each a time and a picture."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, options={"threads": "1", **options})
        stream.cctx.width, stream.cctx.height = frames[0][1].size
        stream.cctx.bit_rate = 3_000_000
        prepare(stream)
        for time, image in frames:
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = round(25 * time), Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def line_widths(pages):
    return [next(r.width for r in page.regions if r.level == "line") for page in pages]


@pytest.mark.parametrize(
    ("suffix", "codec", "second_start"),
    [("mts", "libx264", 0), ("vob", "mpeg2video", 0), ("mts", "mpeg2video", 50_000)],
)
def test_joined_streams_play_on_where_their_clock_jumps(suffix, codec, second_start, tmp_path):
    parts = []
    for start, (*_, text) in zip((0, second_start), CAPTIONS, strict=True):
        frames = [(start + n / 25, picture(n / 25, text, (640, 360))) for n in range(75)]
        parts.append(write_frames(tmp_path / f"part.{suffix}", frames, codec, g="12").read_bytes())
    (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts))

    pages = list(scriptid.identify(path))

    assert [(page.time, page.until) for page in pages] == about([(0, 3), (3, 6)])
    first, second = line_widths(pages)
    assert first < second
    video = decoder.Decoder(LocalBlob(str(path)))
    expected = {time: video.pixels(frame) for time, frame in video.frames()}
    entries = {time: video.seek_point_before(time) for time in expected}
    for time in np.random.default_rng(0).choice([*expected], 8):
        frame = decoder.Decoder(LocalBlob(str(path))).frame_at(time, entries[time])
        assert np.array_equal(video.pixels(frame), expected[time])


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_each_slide_of_a_clip_with_no_steady_rate_is_a_page(suffix, tmp_path):
    texts = [
        "The library opens",
        "Please bring a reader's card",
        "No ink in the reading room, ever",
    ]
    slides = [picture(0, text, (640, 360)) for text in ["", *texts]]
    # A blank frame leads each slide, as where a screen is recorded only when it changes.
    frames = [(time, slides[0]) for time in (0, 7, 30)]
    frames += [(time + 0.04, slide) for (time, _), slide in zip(frames, slides[1:], strict=True)]
    path = write_frames(tmp_path / f"slides.{suffix}", sorted(frames, key=lambda pair: pair[0]))

    pages = list(scriptid.identify(path))

    assert [page.time for page in pages] == pytest.approx([0, 7, 30], abs=0.1)
    assert [page.until for page in pages[:2]] == pytest.approx([7, 30], abs=0.1)
    assert line_widths(pages) == sorted(set(line_widths(pages)))


def test_an_interlaced_ticker_is_read_from_one_field_and_still_text_from_both(tmp_path):
    still = np.array(picture(0, CAPTIONS[1][2], (640, 360)))
    woven = still.copy()
    woven[1::2] = np.roll(still, 6, axis=1)[1::2]
    shown = {}
    for name, pixels in {"woven": woven, "still": still}.items():
        path = write_frames(tmp_path / f"{name}.mkv", [(0, Image.fromarray(pixels))], "ffv1")
        [(_, scan)] = read_file(path)
        shown[name] = scan.pixels(1)
    both_fields = cv2.cvtColor(still, cv2.COLOR_RGB2GRAY)
    one_field = both_fields.copy()
    one_field[1:-1:2] = both_fields[:-2:2] // 2 + both_fields[2::2] // 2
    assert cv2.absdiff(shown["woven"], one_field).max() < 40
    assert cv2.absdiff(shown["still"], both_fields).max() < 10


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_clip_is_turned_and_mirrored_as_its_file_says(degrees, is_mirrored, tmp_path):
    shown = picture(0, "", (64, 32))
    stored = (ImageOps.mirror(shown) if is_mirrored else shown).rotate(-degrees, expand=True)
    path = write_frames(
        tmp_path / "turned.mp4",
        [(0, stored)],
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=is_mirrored),
    )
    video = decoder.Decoder(LocalBlob(str(path)))
    [(_, frame)] = video.frames()
    assert cv2.absdiff(video.pixels(frame), np.array(shown.convert("L"))).mean() < 4


def test_a_file_with_only_sound_is_skipped(tmp_path):
    with av.open(tmp_path / "interview.mp4", "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), "f4"), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(stream.encode(silence) + stream.encode())
    found = Survey(tmp_path)
    assert (found.pages, found.skipped) == ([], {"interview.mp4": "holds only sound"})


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mxf", "mpeg2video"), ("wmv", "wmv2"), ("flv", "flv")]
)
def test_a_container_that_is_not_read_is_named(suffix, codec, tmp_path):
    path = write_frames(tmp_path / f"film.{suffix}", [(0, picture(0, "", (64, 32)))], codec)
    cause = f"{suffix.upper()} is not supported"
    assert Survey(tmp_path).skipped == {path.name: cause}
    assert [page.error for page in scriptid.identify(path)] == [cause]


@pytest.mark.parametrize(("suffix", "codec"), [("mp4", "libx264"), ("mts", "mpeg2video")])
def test_an_oversize_frame_is_refused_by_its_size(suffix, codec, tmp_path, monkeypatch):
    frames = [(n / 25, picture(0, "", (640, 360))) for n in range(9)]
    path = write_frames(tmp_path / f"wide.{suffix}", frames, codec)
    monkeypatch.setattr(decoder, "FRAME_PIXELS", 100_000)
    [page] = scriptid.identify(path)
    assert page.error.startswith("too large: 230,400 pixels in a frame")


def test_versions_follow_the_detector_and_the_frames_that_it_chose(clip, monkeypatch):
    document = Document(clip.name, "container", (File(clip.name, 1, "1"),))
    with_shipped_detector = document.version
    fingerprint = "scriptid.archive.formats.video.pages.detector_fingerprint"
    monkeypatch.setattr(fingerprint, lambda: "a detector")
    assert (
        document.version == "a4215a96bb5a20da0df3322028d5fcbf"
    )  # indexes store it, so it must stay
    assert with_shipped_detector != document.version

    first, second = (ref.version.rpartition("|") for ref, _ in read_file(clip))
    assert first[0] == second[0] and first[2] != second[2]
