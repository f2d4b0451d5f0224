import csv
import shutil

import pytest

from grader.cli import main
from support import RIGHT, STUBS, answered, configure, gradebook, hand_in, snapshot

SETTINGS = "[deadline]\nbasics = 2027-03-01 17:00:00Z\n[late]\npercent_per_day = 10\n"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5),GP basics (6),GP basics Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,110.00,(read only)
"Right, Ré",11,0001,right,A,7.50,{},75.00
"Zero, Zo",12,0002,zero,A,,{},
"Waiting, Wu",13,0003,waiting,"A ""and"" B",,,
"Late, Li",14,0042,late,A,,{},
"Absent, Al",15,0005,absent,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Grade,Maximum Grade,Grade can be changed,Feedback comments
Participant 71,Sam Lee,a@example.org,{},110.00,Yes,"Two
lines, kept"
Participant 72,Sam Lee,b@example.org,{},110.00,Yes,
Participant 73,Al Absent,c@example.org,,110.00,Yes,
"""
BLANK, FILLED = CANVAS.format("", "", ""), CANVAS.format(100, 0, 94.05)


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    """Students from Canvas, from Moodle and put there by hand, in every state."""
    root = tmp_path_factory.mktemp("graded")
    course = shutil.copytree(released, root / "course")
    configure(course, SETTINGS)
    downloads = {
        "canvas": {"a_11_1_a.py": RIGHT, "b_12_2_a.py": STUBS, "c_13_3_a.py": RIGHT},
        "moodle": {
            "Sam Lee_71_assignsubmission_file_a.py": STUBS,
            "Sam Lee_72_assignsubmission_file_a.py": RIGHT,
            "No Code_74_assignsubmission_file_a.pdf": "",
        },
    }
    for lms, files in downloads.items():
        (root / lms).mkdir()
        for name, text in files.items():
            (root / lms / name).write_text(text, encoding="utf-8")
        assert main(["collect", str(course), str(root / lms)]) == 0
    hand_in(course, "13", notebook=answered(course, "An answer"))
    hand_in(course, "0042", RIGHT, answered(course, "An answer"), "2027-03-01 18:00:00 UTC")
    assert main(["grade", str(course), "--unconfined"]) == 0
    hand_in(course, "new")
    with gradebook(course) as book:
        book.add_student("absent", first_name="=1+1", last_name='Ré, "Al"')
        for grade in book.find_submission("gp-basics", "0042").notebooks[0].grades:
            if grade.needs_manual_grade:
                grade.manual_score, grade.needs_manual_grade = 4.5, False
        book.db.commit()
    return course


@pytest.fixture
def fill(graded, gplab, tmp_path):
    """Returns the filled sheet, if one was written, and what was said."""

    def run(text, *options, status=0, encoding="utf-8"):
        sheet, output = tmp_path / "sheet.csv", tmp_path / "out.csv"
        sheet.write_bytes(text.encode(encoding))
        output.unlink(missing_ok=True)
        said = gplab("export", graded, "--sheet", sheet, "-o", output, *options, status=status)
        assert sheet.read_bytes() == text.encode(encoding)
        return output.exists() and output.read_bytes().decode(encoding), " ".join(said.split())

    return run


def test_own_table_keeps_the_states_apart(graded, gplab, tmp_path):
    gplab("export", graded, "-o", tmp_path / "grades.csv")
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = {row["student"]: row for row in csv.DictReader(stream)}
    columns = ("state", "gp_predict_mean", "code_score", "late_penalty", "score", "max_score")
    found = {student: [row[name] for name in columns] for student, row in rows.items()}
    assert found["0042"] == ["graded", "25", "100", "10.45", "94.05", "110"]
    assert found["12"] == ["graded", "0", "0", "0", "0", "110"]
    assert found["13"] == ["awaiting marks", "25", "100", "", "", "110"]
    assert found["new"] == ["not graded", "", "", "", "", "110"]
    assert found["absent"] == ["not submitted", "", "", "", "", "110"]
    assert (rows["absent"]["first_name"], rows["absent"]["last_name"]) == ("'=1+1", 'Ré, "Al"')
    assert "a.pdf" in rows["no-code"]["notes"]


def test_canvas_gets_final_grades_only(fill):
    filled, said = fill(BLANK)
    assert filled == FILLED
    assert "awaiting marks (1): Waiting, Wu (13)" in said
    assert "no submission found (1): Absent, Al (15)" in said
    assert "sam-lee-72 (100): no row" in said


def test_moodle_goes_by_participant(fill):
    assert fill(MOODLE.format("", ""))[0] == MOODLE.format(0, 100)
    locked = MOODLE.replace("Yes,\n", "No,\n")
    assert fill(locked.format("", ""))[0] == locked.format(0, "")
    another = MOODLE.replace("72,Sam Lee", "72,Jo Park")
    filled, said = fill(another.format("", ""))
    assert filled == another.format(0, "") and "another name" in said


def with_decimal_commas(text):
    return text.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: text.replace(",", "\t").replace("\n", "\r"),
        lambda text: "Autumn term\n\n" + text.upper() + ",,,,\n\n",
        lambda text: text.replace(",000", ",").replace(",0042", ",42").replace(",11,", ",11.0,"),
        with_decimal_commas,
    ],
)
def test_sheets_as_spreadsheets_save_them(fill, saved):
    assert fill(saved(BLANK))[0] == saved(FILLED)


def test_other_encodings_pass_through(fill):
    assert fill(BLANK, encoding="cp1252")[0] == FILLED
    assert "UTF-16" in fill(BLANK, encoding="utf-16", status=2)[1]


def test_grades_already_there(fill):
    filled, said = fill(CANVAS.format("100.00", "EX", "50.00"))
    assert filled == CANVAS.format("100.00", "EX", 94.05)
    assert "excused" in said and "from 50.00 to 94.05" in said


@pytest.mark.parametrize(
    ("old", "new"),
    [("0005", "0042"), ("0042", "42")],
    ids=["two rows fit", "42 is someone else where zeros survive"],
)
def test_an_uncertain_row_stays_blank(fill, old, new):
    filled, said = fill(BLANK.replace(old, new))
    assert filled == CANVAS.format(100, 0, "").replace(old, new)
    assert "0042 (94.05)" in said


def test_another_maximum_needs_a_decision(fill):
    halved = CANVAS.replace("110.00", "55.00")
    assert "--rescale" in fill(halved.format("", "", ""), status=2)[1]
    assert fill(halved.format("", "EX", "EX"), "--rescale")[0] == halved.format(50, "EX", "EX")


def test_a_column_with_another_name_must_be_chosen(fill):
    renamed = CANVAS.replace("GP basics (6)", "Python basics (6)")
    assert "Python basics (6)" in fill(renamed.format("", "", ""), status=2)[1]
    filled, _ = fill(renamed.format("", "", ""), "--column", "python basics")
    assert filled == renamed.format(100, 0, 94.05)
    assert "no assignment" in fill(BLANK, "--column", "SIS User ID", status=2)[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BLANK.replace(",11,", ",1.2E+05,"), "line 4: a spreadsheet has rounded"),
        (BLANK.replace(",0042,", ",4.2E+11,"), "line 7: a spreadsheet has rounded"),
        (BLANK.replace('"Right, Ré"', "Right, Ré"), "line 4, has more cells"),
        (BLANK.replace("Quiz (5)", "gp-basics (5)"), "Several columns"),
        (BLANK.replace("110.00", "0.00"), "no points"),
        (MOODLE.replace(" 7", " 8"), "another assignment"),
        (MOODLE.replace("Maximum Grade", "Scale"), "scale"),
        ("name,mark\n", "header"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_refusals_name_the_cause(fill, text, cause):
    filled, said = fill(text, status=2)
    assert not filled and cause in said


def test_nothing_is_overwritten_by_accident(course, gplab):
    sheet = course / "grades.csv"
    sheet.write_text(BLANK, encoding="utf-8")
    assert "sheet itself" in gplab("export", course, "--sheet", sheet, status=2)
    for name in ("gradebook.db", "gplab.toml", "release/gp-basics/grades.csv", "source"):
        before = snapshot(course)
        assert "Name another file" in gplab("export", course, "-o", course / name, status=2)
        assert snapshot(course) == before
    gplab("export", course)
    assert [path.read_text("utf-8") for path in course.glob("saved/exports/*/*")] == [BLANK]
