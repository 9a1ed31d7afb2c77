"""Pictures from wherever an archive lies, and the reason where there is none."""

import io

import numpy as np
import pytest
from PIL import Image

import scriptid
from tests.archive.builders import page, saved, write
from tests.archive.conftest import site  # noqa: F401
from tests.archive.manifests.test_iiif import HEIGHT, WIDTH, images, manifest  # noqa: F401
from tests.runs import run_here


def record(client, document=".", number=1):
    return client.get("/api/page", params={"document": document, "page": number}).json()


def picture(client, shown, part):
    answer = client.get(f"{shown['tiling']['address']}/{part}").raise_for_status()
    return Image.open(io.BytesIO(answer.content))


def test_tiles_reach_full_resolution_in_colour(tmp_path, client_of):
    pixels = np.full((2000, 3300, 3), 255, np.uint8)
    pixels[1700:1708, 3250:3258] = 200, 0, 0
    scans = write(tmp_path / "scans", {"map.png": saved(Image.fromarray(pixels), "PNG")})
    run_here(scans, tmp_path / "index")
    shown = record(client := client_of(tmp_path / "index"))

    corner = picture(client, shown, "2/2/1")

    assert (shown["tiling"]["top"], corner.size) == (2, (100, 400))
    assert corner.getpixel((54, 104)) == pytest.approx((200, 0, 0), abs=30)
    assert picture(client, shown, "0/0/0").size == (825, 500)
    assert picture(client, shown, "thumbnail?rotation=90").size == (243, 400)
    assert client.get(f"{shown['tiling']['address']}/2/3/0").status_code == 404


def test_a_missing_or_changed_scan_gives_the_reason(tmp_path, client_of):
    scans = write(tmp_path / "scans", {"1.png": page(10), "2.png": page(20)})
    run_here(scans, tmp_path / "index")
    (scans / "1.png").unlink()
    (scans / "2.png").write_bytes(page(30))
    client = client_of(tmp_path / "index")

    gone, changed = (
        client.get(f"{record(client, '.', n)['tiling']['address']}/0/0/0") for n in (1, 2)
    )

    assert "1.png cannot be shown" in gone.text
    assert "2.png has changed since it was indexed" in changed.text
    assert client.get("/images/0/unknown/-/thumbnail").status_code == 404


def test_an_archive_and_an_index_on_s3_give_pictures_and_take_corrections(minio, bucket, client_of):
    minio.fs.pipe(f"{bucket}/scans/1.png", page(90))
    run_here(f"{bucket}/scans", f"{bucket}/index")
    shown = record(client := client_of(f"{bucket}/index"))

    assert np.mean(picture(client, shown, "0/0/0")) == pytest.approx(90, abs=2)
    said = {"seen": shown, "script": "Thai", "step": "a" * 32}
    answer = client.post("/api/correct", json=said).json()["record"]
    assert (answer["script"], answer["corrected"]) == ("Thai", True)
    assert scriptid.query(f"{bucket}/index")["script"].to_pylist() == ["Thai"]
    for view in ("/documents", "/search?script=Thai", "/changes", "/api/queue?reviewer=a"):
        assert client.get(view).status_code == 200


def test_pictures_come_from_a_iiif_server(site, tmp_path, client_of):  # noqa: F811
    site.files["/iiif"] = manifest(3, site, [70])
    run_here(f"{site.url}/iiif", tmp_path / "index", rate=1000)
    shown = record(client := client_of(tmp_path / "index"), f"{site.url}/iiif")

    corner = picture(client, shown, "2/1/2")

    assert (corner.size, round(np.mean(corner))) == ((WIDTH - 1600, HEIGHT - 3200), 70)
