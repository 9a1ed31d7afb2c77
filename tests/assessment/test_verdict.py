"""Whether a new model is better, and what else it changes."""

import json

import pytest
from scipy.stats import binomtest

import scriptid
from scriptid.assessment.verdict import conclude, tally_of
from tests.index.built import body, build, scan, with_models
from tests.runs import by_source, run_here
from tests.standin import StandIn, write_pages


def answers(model, *kinds):
    """Return a page for each script, or each script with more labels."""
    kinds = (kind if isinstance(kind, tuple) else (kind, {}) for kind in kinds)
    return [
        scan(body(script, 1), model=model, analysis_key=model, content=f"scan{number}") | more
        for number, (script, more) in enumerate(kinds)
    ]


def two_models(folder, old, new):
    build(folder, {"book": answers("old", *old)})
    return with_models(build(folder, {"book": answers("new", *new)}), old=[], new=[])


def test_fixes_and_breaks_are_listed_without_the_pages_that_were_taught(cli, tmp_path):
    index = two_models(tmp_path, ["Deva"] * 8 + ["Latn"] * 2, ["Beng"] * 8 + ["Grek", "Latn"])
    with_models(index, old=[], new=["scan0"])
    scriptid.correct(index, "book", "1-8", "Beng")
    scriptid.correct(index, "book", 9, "Latn")

    verdict = json.loads(cli("diff", index, "old", "new", "--json")[1])["verdict"]

    assert verdict["script"] == {
        "pages": 8,
        "fixed": 7,
        "broken": 1,
        "p_value": pytest.approx(18 / 256),
    }
    assert (verdict["conclusion"], verdict["could_be_chance"], verdict["taught"]) == (
        "better",
        True,
        1,
    )
    assert [(row["outcome"], row["page"]) for row in verdict["pages"][:2]] == [
        ("broken", 9),
        ("fixed", 2),
    ]
    assert "looks better, but the difference could be chance" in cli("diff", index, "old", "new")[1]
    assert scriptid.verdict_on(index, "new", "old").conclusion == "worse"


def test_a_loss_on_the_random_sample_outweighs_more_fixes_of_doubtful_pages(tmp_path):
    old = ["Latn"] * 200 + [("Deva", {"confidence": 0.5})] * 20
    index = build(tmp_path, {"book": answers("old", *old)})
    scriptid.accuracy(index, draw=40, seed=1)
    two_models(tmp_path, old, ["Latn", "Latn", "Latn", "Latn", "Grek"] * 40 + ["Beng"] * 20)
    scriptid.correct(index, "book", "201-220", "Beng")
    for page in scriptid.pending_checks(index)["page"].to_pylist():
        scriptid.correct(index, "book", page, "Latn")

    verdict = scriptid.verdict_on(index, "old", "new")

    assert (verdict.script.gain > 10, verdict.archive_gain < 0) == (True, True)
    assert verdict.conclusion == "worse"


def test_changes_of_second_scripts_and_handwriting_are_shown(cli, tmp_path):
    mixed = {"scripts": [{"script": "Deva", "share": 0.9}, {"script": "Latn", "share": 0.1}]}
    new = [("Deva", mixed), ("Deva", {"handwritten": True}), "Beng", "Deva"]
    index = two_models(tmp_path, ["Deva"] * 4, new)
    scriptid.correct(index, "book", 2, handwritten=False)

    found = scriptid.diff(index, "old", "new")

    assert (found.pages_changed, found.second_scripts_changed, found.handwriting_changed) == (
        1,
        1,
        1,
    )
    assert found.changed["changes"].to_pylist() == [["script"], ["second scripts"], ["handwriting"]]
    assert (found.verdict.conclusion, found.verdict.handwritten.broken) == ("worse", 1)
    printed = cli("diff", index, "old", "new", "--output", tmp_path.parent / "changes.csv")[1]
    assert ("Deva+Latn" in printed, "Deva, handwritten" in printed) == (True, True)


@pytest.mark.parametrize(
    ("script", "handwritten", "conclusion"),
    [
        ((0, 0, 0), (0, 0, 0), "untested"),
        ((50, 0, 0), (50, 0, 0), "the same"),
        ((50, 2, 3), (50, 20, 0), "worse"),
        ((50, 9, 0), (50, 1, 2), "better"),
        ((50, 9, 0), (50, 0, 9), "worse"),
        ((50, 0, 0), (50, 4, 1), "better"),
    ],
)
def test_conclusions(script, handwritten, conclusion):
    tallies = tally_of(*script), tally_of(*handwritten), tally_of(0, 0, 0)
    assert conclude(*tallies, archive_gain=None)[0] == conclusion


@pytest.mark.parametrize(("fixed", "broken"), [(6, 0), (5, 0), (3, 3), (12, 30)])
def test_chance_is_mcnemar_s_exact_test(fixed, broken):
    expected = binomtest(fixed, fixed + broken).pvalue
    assert tally_of(100, fixed, broken).p_value == pytest.approx(expected)


@pytest.mark.usefixtures("standin")
def test_only_checked_reruns_the_pages_that_can_judge_a_model(tmp_path):
    write_pages(archive := tmp_path / "scans", 4, "Deva", "unsure")
    old = run_here(archive, index := tmp_path / "index").model
    new = run_here(archive, index, model=StandIn("default+Beng"), only_checked=True).model
    scriptid.correct(index, ".", "1-2", "Beng")
    scriptid.correct(index, ".", 3, rotation=90)
    assert scriptid.verdict_on(index, old, new).unanalysed == 2

    assert run_here(archive, index, model=new, only_checked=True).pages_processed == 2

    assert [*by_source(index, "model").values()].count(new) == 2
    assert scriptid.verdict_on(index, old, new).script.fixed == 2
