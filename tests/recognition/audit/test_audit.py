import json

import pytest

import scriptid
from scriptid.errors import UsageError
from tests.standin import page, write_pages


def test_pages_that_disagree_are_listed_and_the_rest_are_counted(run, cli, cluster, tmp_path):
    book, index, address = tmp_path / "scans/book", tmp_path / "index", cluster.scheduler.address
    write_pages(book, 4, "Grek")
    (book / "5.png").write_bytes(page("Zxxx"))
    for name, text in {"1.txt": "λόγος", "2.txt": "Aoyos", "3.xml": "<alto", "5.txt": "~"}.items():
        (book / name).write_text(text)
    run(book.parent, index)

    status, out, err = cli(
        "audit", index, "--no-prefect", "--format", "jsonl", "--scheduler", address
    )
    [row] = map(json.loads, out.splitlines())
    assert (row["document"], row["page"], row["text_source"]) == ("book", 2, "book/2.txt")
    assert row["image_scripts"] == [{"script": "Grek", "share": 1}]
    assert row["text_scripts"] == [{"script": "Latn", "share": 1}]
    assert status == 3
    assert "1 of 2 pages disagree" in err
    assert "1 with no text, 1 with no known script, 1 failed" in err
    assert "book/3.xml: damaged" in err

    (book / "2.txt").write_text("λόγος")
    (book / "4.txt").write_text("Aoyos")
    assert scriptid.audit(index, scheduler=address, prefect=False).rows["page"].to_pylist() == [4]
    with pytest.raises(UsageError, match="No document matches other"):
        scriptid.audit(index, scheduler=address, prefect=False, document="other")
