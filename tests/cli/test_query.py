import csv
import errno
import glob
import io
import json
import re

import duckdb
import pyarrow.parquet as pq
import pytest

import scriptid
from tests.standin import HOSTILE

HINDI = ["hindi/1.png", "hindi/2.png", "hindi/3.png"]


def rows(cli, library, *options):
    status, out, _ = cli("query", library, "--format", "jsonl", *options)
    assert status == 0
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize(
    ("options", "sources"),
    [
        ("--script devanagari", [*HINDI, "mixed/3.png"]),
        ("--script DEVA --min-confidence 0.9", HINDI),
        ("--script latin", [*HINDI, "mixed/1.png", "mixed/2.png"]),
        ("--script latin --min-share 0.5", ["mixed/1.png", "mixed/2.png"]),
        (
            "--script greek,zxxx --script latf --document mixed",
            [f"mixed/{n}.png" for n in (1, 2, 4)],
        ),
        ("--script latin,deva --all", HINDI),
        ("--script latin --main", ["mixed/1.png", "mixed/2.png"]),
        ("--mixed --printed --rotation 0", HINDI),
        ("--doubtful", ["mixed/3.png"]),
        ("--handwritten", []),
        ("--rotation 90", []),
        ("--script Tifinagh", []),
        ("--script Zxxx", ["mixed/4.png"]),
        ("--failed", ["mixed/5.png"]),
        ("--skipped", ["notes.docx"]),
    ],
)
def test_filters(cli, library, options, sources):
    assert [row["source"] for row in rows(cli, library, *options.split())] == sources


def test_a_page_s_filter_reaches_its_lines_and_its_document(cli, library):
    assert len(rows(cli, library, "--level", "line", "--mixed")) == 6
    assert [r["document"] for r in rows(cli, library, "--level", "document", "--failed")] == [
        "mixed"
    ]


def test_counts(cli, library):
    assert cli("query", library, "--script", "deva", "--count")[1] == "4\n"
    assert rows(cli, library, "--level", "line", "--count-by", "script")[0] == {
        "script": "Deva",
        "count": 4,
    }
    assert cli("query", library, "--count-by", 'script" FROM x --')[0] == 2


def test_a_name_stays_text_in_sql(library):
    assert scriptid.query(library, document=HOSTILE)["script"].to_pylist() == ["Grek"]


def test_sql(cli, library):
    statement = "SELECT document, [pages] AS n FROM documents WHERE script = 'Deva'"
    assert rows(cli, library, "--sql", statement) == [{"document": "hindi", "n": [3]}]
    assert cli("query", library, "--sql", statement, "--format", "csv")[1].split() == [
        "document,n",
        "hindi,3",
    ]
    for wrong in ("SELECT nothing FROM pages", "SELEC", f"COPY pages TO '{library.parent}/x'"):
        assert cli("query", library, "--sql", wrong)[0] == 2


def test_a_bare_glob_gives_the_same_rows(cli, library):
    pages = f"{glob.escape(str(library))}/pages/**/*.parquet"
    bare = duckdb.sql(
        "FROM read_parquet($pages, hive_partitioning = false) ORDER BY document, page",
        params={"pages": pages},
    )
    assert rows(cli, library) == bare.to_arrow_table().to_pylist()


def test_a_stamp_on_every_page_does_not_make_a_book_latin(cli, library):
    latin = "--level", "document", "--script", "latin"
    [mixed] = rows(cli, library, *latin)
    assert (mixed["document"], mixed["pages"], mixed["pages_failed"]) == ("mixed", 5, 1)
    assert [part["script"] for part in mixed["scripts"]] == ["Latf", "Deva"]


def test_regions_carry_their_page(cli, library):
    lines = rows(cli, library, "--level", "line", "--script", "Latn")
    assert [(row["document"], row["page"], row["script"]) for row in lines] == [
        *(("hindi", page, "Latn") for page in (1, 2, 3)),
        *(("mixed", page, "Latf") for page in (1, 2)),
    ]


def test_a_name_stays_text_in_a_spreadsheet_and_a_terminal(cli, library):
    [row] = csv.DictReader(
        io.StringIO(cli("query", library, "--script", "greek", "--format", "csv")[1])
    )
    assert (row["document"], row["scripts"]) == (f"'{HOSTILE}", "Grek:1.0")
    table = cli("query", library, "--script", "greek")[1]
    assert HOSTILE.replace("\x1b", r"\x1b") in table


def test_the_output_s_name_chooses_its_format(cli, library, tmp_path):
    file = tmp_path / "all.parquet"
    assert cli("query", library, "--output", file) == (0, "", f"Wrote {file}.\n")
    assert pq.read_table(tmp_path / "all.parquet").equals(scriptid.query(library))


def test_output_cannot_land_among_the_index_s_tables(cli, library):
    assert cli("query", library, "--output", library / "pages/mine.parquet")[0] == 2


def test_an_empty_result_says_so(cli, library):
    assert cli("query", library, "--script", "thai") == (0, "", "Nothing matches.\n")


def test_mistakes_are_named(cli, library, tmp_path):
    status, _, message = cli("query", library, "--script", "devnagri")
    assert (status, "Did you mean Devanagari" in message) == (2, True)
    status, _, message = cli("query", tmp_path)
    assert (status, "There is no index" in message) == (1, True)


def test_stats(cli, library):
    found = json.loads(cli("stats", library, "--json")[1])
    assert (found["documents"], found["pages"], found["pages_failed"]) == (3, 9, 1)
    names = "script", "pages", "pages_with", "documents"
    counts = [[each[name] for name in names] for each in found["scripts"]]
    assert (counts[0], counts[-1]) == (["Deva", 4, 4, 1], ["Latn", 0, 3, 0])
    assert "Devanagari (Deva)" in cli("stats", library)[1]


def test_a_language_in_place_of_a_script_is_answered_with_its_script(cli, library):
    status, _, message = cli("query", library, "--script", "hindi")
    assert (status, "Did you mean Devanagari (Deva)?" in message) == (2, True)


def test_one_long_cell_widens_no_other_row(cli, library):
    statement = "FROM (VALUES (repeat('x', 300), 'a'), ('short', 'b')) t(one, two)"
    assert cli("query", library, "--sql", statement)[1].splitlines()[2] == "short  b"


@pytest.mark.parametrize("format", ["csv", "jsonl", "table"])
def test_columns_of_one_name_each_keep_their_place(cli, library, format):
    statement = "SELECT 1 AS a, 2 AS a, 3 AS a_1, 4 AS b"
    printed = cli("query", library, "--sql", statement, "--format", format)[1]
    names, values = ["a", "a_2", "a_1", "b"], ["1", "2", "3", "4"]
    in_pairs = [part for pair in zip(names, values, strict=True) for part in pair]
    assert re.findall(r"\w+", printed) == (in_pairs if format == "jsonl" else names + values)


def test_a_table_shows_every_column_of_a_statement(cli, library):
    assert "extra" in cli("query", library, "--sql", "SELECT *, 1 AS extra FROM pages")[1]


def test_a_pivot_is_a_query_and_writes_nothing(cli, library, tmp_path):
    pivot = "PIVOT (FROM pages WHERE document = 'hindi') ON script USING count(*) GROUP BY document"
    assert rows(cli, library, "--sql", f"-- é\n{pivot};") == [{"document": "hindi", "Deva": 3}]
    assert cli("query", library, "--sql", f"COPY ({pivot}) TO '{tmp_path}/a.csv'")[0] == 2


def test_json_has_no_nan(cli, library):
    statement = "SELECT 'nan'::DOUBLE AS a, [{'b': 'inf'::DOUBLE}] AS c"
    assert rows(cli, library, "--sql", statement) == [{"a": None, "c": [{"b": None}]}]


def test_a_query_that_fails_leaves_the_earlier_output(cli, library, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "rows.csv").write_text("earlier")
    monkeypatch.setattr("scriptid.cli.formats._csv_cell", full)
    status, _, said = cli("query", library, "--output", file)
    assert (status, "No space left" in said) == (1, True)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
