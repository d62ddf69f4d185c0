"""Tables as spreadsheets save them: errors in cells, comments, and columns of remarks."""

import numpy as np
import pytest

from cheetah import InputError
from cheetah.waypoints.table import read_table
from sim.terrain.heights import read_heights

ERRORS = [
    "#REF!",
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#NAME?",
    "#NUM!",
    "#BEZUG!",
    "#NV",
    "#WERT!",
    "#¡REF!",
    "#¿NOMBRE?",
    "#N/D",
    "#N/B",
    "#Н/Д",
    "#ЗНАЧ!",
    "#SAKNAS!",
    "#I/T",
    "#YOK",
    "#HIÁNYZIK",
    "#DEEL/0!",
    "#ΔΙΑΙΡ./0!",
    "#参照!",
    "#n/a",
    "#ERROR!",
    "########",
    "Err:502",
]
JOINTS = ["FR_hip", "FR_knee"]
ROWS = [["0", "-0.8", "1.6"], ["0.4", "-1.2", "2.4"], ["1.2", "-0.8", "1.6"]]


@pytest.fixture
def saved(tmp_path):
    def saved(rows, separator=","):
        (path := tmp_path / "table.csv").write_text("\n".join(map(separator.join, rows)), "utf-8")
        return path

    return saved


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
def test_an_error_in_any_cell_is_refused_with_its_line(saved, separator):
    for error in ERRORS:
        for column in range(3):
            for broken in ([0], [1], [2], [0, 1, 2]):
                rows = [list(row) for row in ROWS]
                for row in broken:
                    rows[row][column] = error
                with pytest.raises(InputError, match=f"line {broken[0] + 2}"):
                    read_table(saved([["time", *JOINTS], *rows], separator), JOINTS)
                with pytest.raises(InputError, match=f"line {broken[0] + 1}"):
                    read_heights(saved(rows, separator))


@pytest.mark.parametrize(
    "comment",
    [
        "# REF!",
        "#note",
        "#TODO",
        "#TODO fix 2",
        "#0.2,1,1",
        "#-1 1 1",
        "####",
        "### 2",
        "#size 3 3",
    ],
)
@pytest.mark.parametrize("separator", ", ")
def test_comments_stay_comments(saved, comment, separator):
    rows = [[comment], ROWS[0], [comment], [*ROWS[1][:2], f"2.4 {comment}"], ROWS[2]]
    if comment.startswith("###"):  # after a number, that is a cell too narrow for its own
        rows[3] = ROWS[1]
    np.testing.assert_array_equal(read_heights(saved(rows, separator)), np.array(ROWS, float))
    assert read_table(saved([["t", *JOINTS], *rows], separator)).times.tolist() == [0, 0.4, 1.2]


@pytest.mark.parametrize("heading", ["note", "备注 (optional)"])
@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize(
    "remarks",
    [
        ["start", "", "back to the start"],
        ["", "", ""],
        ['"lift, then 2"', "2", "step #3"],
        ['"two\nlines"', "time", "1st try"],
    ],
)
def test_a_column_of_remarks_is_left_out(saved, heading, place, remarks):
    table = zip([["time", *JOINTS], *ROWS], [heading, *remarks], strict=True)
    found = read_table(saved([[*row[:place], text, *row[place:]] for row, text in table]), JOINTS)
    assert found.names == JOINTS
    np.testing.assert_array_equal(
        np.column_stack([found.times, found.positions]), np.array(ROWS, float)
    )


def test_remarks_at_the_end_need_no_heading_and_no_quotes(saved):
    rows = [["t", *JOINTS], [*ROWS[0], "up", " then down"], *ROWS[1:]]
    assert read_table(saved(rows), JOINTS).times.tolist() == [0, 0.4, 1.2]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("t,FR_hip,FR_knee\n0,1,bent\n1,1,straight", "line 2, FR_knee"),
        ("t,FR_hip,FR_kne\n0,1,\n1,1,", "line 2"),
        ("t,FR_hip,elbow\n0,1,45°\n1,1,50°", "line 2, elbow"),
        ("t,FR_hip,note\n0,1,a\n1,5,2,b", "line 3: got 4 values"),
        ("note,t,FR_hip\nup,0,1\n#2 down,1,1", "line 3: this may be a waypoint"),
        ('t,FR_hip,note\n0,1,"open\n1,1,a\n2,1,b"', "line 2: a quote is not closed"),
    ],
)
def test_what_only_looks_like_a_remark_is_refused(saved, text, said):
    with pytest.raises(InputError, match=said):
        read_table(saved([[text]]), JOINTS)
