"""The results file, as crashes and spreadsheets leave it."""

import csv
import io

import pytest

from cheetah.files.errors import InputError
from sim.experiments.metrics import UNITS
from sim.experiments.results import Results, cell
from sim.experiments.runs import Outcome

VARIED = {f"{i:016x}": {"gain": i / 4, "on": bool(i % 2), "list": [1, i]} for i in range(3)}
FIGURES = dict.fromkeys(UNITS, 0.125) | {"fell_at": None, "tilt": 1.5e-7}
OUTCOMES = [Outcome(FIGURES, code="1+a"), Outcome(error='é, "so"; on'), Outcome(FIGURES)]
FORMAT_1 = (
    "gain,on,list,fell,fell_at,estop_at,stood_at,distance,top_speed,final_height,velocity_error,"
    "yaw_rate_error,tilt,estimate_error,torque,peak_torque,power,cost_of_transport,error,code,run\n"
    '0,false,"[1, 0]",0,,,0,1,2,3,4,5,6,7,8,9,10,11,,0.1.0+00000000,v1-0000000000000000\n'
)


def resume(path):
    """Finish the sweep, and return how many rows it found."""
    results = Results(path, VARIED)
    with results.opened():
        found = len(results.outcomes)
        for run, outcome in zip(VARIED, OUTCOMES, strict=True):
            if run not in results.outcomes:
                results.add(run, outcome)
    return found


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    resume(path := tmp_path / "results.csv")
    return path


def resave(path, change=lambda rows: rows, encoding="utf-8", **dialect):
    rows = list(csv.reader(io.StringIO(path.read_text("utf-8"))))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(change(rows))


def test_runs_of_the_first_format_are_kept_apart_and_repeated(path, capsys):
    whole = path.read_bytes()
    path.write_text(FORMAT_1)
    assert resume(path) == 0 and path.read_bytes() == whole
    assert [each.read_text() for each in path.parent.glob("*.bak")] == [FORMAT_1]
    assert "they are run again" in capsys.readouterr().err


def test_a_cut_at_any_byte_costs_only_the_row_that_was_cut(path):
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        assert resume(path) == max(whole[: size + 1].count(b"\n") - 1, 0)
        assert path.read_bytes() == whole
    assert not list(path.parent.glob("*.bak"))


def german(rows):
    return [
        [c.replace(".", ",").replace("true", "WAHR").replace("e-", "E-") for c in r] for r in rows
    ]


@pytest.mark.parametrize(
    "how",
    [
        {"encoding": "utf-8-sig", "quoting": csv.QUOTE_ALL},
        {"change": lambda rows: [[f" {c}" for c in row] for row in rows]},
        {"change": german, "delimiter": ";"},
        {"delimiter": "\t", "lineterminator": "\r"},
        {"change": lambda rows: [[c.upper() for c in rows[0]], [], *rows[:0:-1], [""] * 21]},
        {"change": lambda rows: [["", *row[::-1], ""] for row in rows + rows[1:]]},
    ],
)
def test_what_a_spreadsheet_saves_is_the_same_sweep(path, how):
    whole = path.read_bytes()
    resave(path, **how)
    assert resume(path) == 3 and path.read_bytes() == whole
    assert not list(path.parent.glob("*.bak"))


@pytest.mark.parametrize(
    ("how", "found"),
    [
        ({"change": lambda rows: [["My sweep"], *rows, ["mean", "=AVERAGE(A1:A3)"]]}, 3),
        ({"change": lambda rows: [*rows[:3], [c.replace("0.125", "1 May") for c in rows[3]]]}, 2),
        ({"encoding": "cp1252"}, 3),
    ],
)
def test_what_cannot_stay_is_kept_in_a_copy(path, how, found):
    resave(path, **how)
    saved = path.read_bytes()
    assert resume(path) == found and len(path.read_bytes().splitlines()) == 4
    assert [each.read_bytes() for each in path.parent.glob("*.bak")] == [saved]


def test_a_column_of_notes_stays(path):
    resave(path, lambda rows: [["Notes", *rows[0]], ["good", *rows[3]]])
    assert resume(path) == 1
    notes = [row["Notes"] for row in csv.DictReader(io.StringIO(path.read_text("utf-8")))]
    assert notes == ["", "", "good"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("t,x\n0,1\n", "is not a sweep's results"),
        (FORMAT_1.replace("v1-", "v3-"), "later release"),
        (FORMAT_1.replace("v1-0", "v1-f"), "different sweep"),
        (FORMAT_1.replace("tilt", "lean"), "lacks the column tilt"),
    ],
)
def test_another_file_is_refused_and_left_alone(path, text, said):
    path.write_text(text)
    with pytest.raises(InputError, match=said):
        resume(path)
    assert path.read_text() == text


def test_two_sweeps_cannot_share_a_file(path):
    with Results(path, VARIED).opened(), pytest.raises(InputError, match="another sweep"):
        resume(path)


def test_text_is_never_a_formula():
    texts = ["=A1", " +1", "-x", "@SUM(1)", "a;=1", "a\n=1", "trot"]
    safe = ["'=A1", "' +1", "'-x", "'@SUM(1)", "a;'=1", "a =1", "trot"]
    assert list(map(cell, texts)) == safe == list(map(cell, safe))
