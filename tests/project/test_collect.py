import io
import json
import stat
import zipfile
from datetime import datetime

import pytest

from grader.course.core import archive, roster
from grader.course.core.course import Course
from grader.course.core.submission import Submission
from grader.course.lms.times import read_times
from grader.errors import UserError
from grader.scoring.stubs import stub_text
from support import BASICS, RIGHT, STUBS, UNITS, configure, gradebook, hand_in

KERNELS = UNITS["kernels"]
OTHER = stub_text(KERNELS)
NOTEBOOK = json.dumps({"cells": []})
WORKSHEET = "Identifier,Full name,Email address,Grade,Last modified (submission)\n"


def packed(files, **options):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", **options) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    return stream.getvalue()


def moodle(name, participant, file="exercise.py"):
    return f"{name}_{participant}_assignsubmission_file/{file}"


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def work(course, unit=BASICS):
    folders = course.glob(f"submitted/*/{unit.assignment}")
    return {folder.parent.name: tree(folder) for folder in folders}


def code(course, unit=BASICS):
    return {student: files[unit.filename] for student, files in work(course, unit).items()}


def submission(course, student):
    return Submission(Course.open(course), BASICS, course / "submitted" / student / "gp-basics")


@pytest.fixture
def collect(course, gplab, tmp_path):
    """Collect a zip of these files. Returns what was said, unwrapped."""

    def run(files, *options, status=0):
        download = tmp_path / "download.zip"
        download.write_bytes(files if isinstance(files, bytes) else packed(files))
        return " ".join(gplab("collect", course, download, *options, status=status).split())

    return run


@pytest.fixture
def second_unit(course, gplab):
    gplab("release", course, "--unit", "kernels")
    configure(course, 'timezone = "Europe/Paris"')
    return "--unit", "kernels"


@pytest.fixture
def times(course, tmp_path):
    configure(course, 'timezone = "Europe/Paris"')

    def write(text):
        (tmp_path / "times.csv").write_text(text, encoding="utf-8")
        return "--times", tmp_path / "times.csv"

    return write


def test_canvas(course, collect):
    upload = packed({"exercise.py": RIGHT, "basics.ipynb": NOTEBOOK})
    said = collect(
        {
            "oneada_11_901_gp-basics-1.zip": upload,
            "twobo_LATE_12_902_Exercise_3_4 (1).py": STUBS,
            "twobo_LATE_12_903_essay.pdf": "essay",
            "李明_13_904_exercise-2.py.txt": RIGHT,
            "fourdi_14_text.html": "I was ill",
            "__MACOSX/._oneada_11_901_gp-basics-1.zip": "litter",
            "stray.py": "whose?",
        }
    )
    assert code(course) == {"11": RIGHT, "12": STUBS, "13": RIGHT}
    assert work(course)["11"] == {"exercise.py": RIGHT, "basics.ipynb": NOTEBOOK}
    late = submission(course, "12")
    assert late.timestamp is None and late.is_flagged_late
    assert tree(course / "saved/gp-basics") == {
        "unmatched/stray.py": "whose?",
        "unused/12/essay.pdf": "essay",
        "unused/14/text.html": "I was ill",
    }
    assert all(name in said for name in ("stray.py", "essay.pdf", "text.html"))
    with gradebook(course) as book:
        assert (book.find_student("13").last_name, book.find_student("13").lms_user_id) == (
            "李明",
            "13",
        )
    assert (
        roster.load(Course.open(course), BASICS)["12"].feedback_path == "twobo_12_902_feedback.html"
    )


def test_moodle(course, collect):
    collect(
        {
            "all/Ada One_7_assignsubmission_file_/project/exercise.py": RIGHT,
            "all/Ada One_7_assignsubmission_onlinetext/onlinetext.html": "hello",
            "all\\Bo O'Two, Jr+_8_assignsubmission_file\\hw.py": STUBS,
            "all/अनिल कुमार_9_assignsubmission_file_exercise (1).py": RIGHT,
            'all/<b>"x_10_assignsubmission_file_exercise.py': RIGHT,
        }
    )
    assert code(course) == {"ada-one": RIGHT, "bo-otwo-jr": STUBS, "अनिल-कुमार": RIGHT, "bx": RIGHT}
    with gradebook(course) as book:
        names = {student.id: (student.first_name, student.last_name) for student in book.students}
    assert names["ada-one"] == ("Ada", "One") and names["bx"] == (None, "bx")
    path = roster.load(Course.open(course), BASICS)["ada-one"].feedback_path
    assert path.split("_")[:4] == ["Ada One", "7", "assignsubmission", "file"]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["ada/exercise.py", "007/deep/Exercise.py"], {"ada", "007"}),
        (["class/ada/exercise.py", "class/bo.py", "README.txt"], {"ada", "bo"}),
        (
            ["ada_exercise.py", "exercise-007.py", "bo (1).py", "exercise-2.py"],
            {"ada", "007", "bo"},
        ),
        (["ada/exercise.py", "ada/helpers.py"], {"ada"}),
        (["ada/gp-basics/exercise.py"], {"ada"}),
        (["submitted/ada/gp-basics/exercise.py"], {"ada"}),
        (["gp-basics/ada/exercise.py", "gp-basics/tests/exercise.py"], {"ada", "tests"}),
        (["ada_2027_03_exercise.py", "bo_2027_03_exercise.py"], {"ada_2027_03", "bo_2027_03"}),
        (["LATE_anon_aB3x9_55_exercise.py"], {"anon_aB3x9"}),
        (["a+b/x.py", "a-b/x.py", "a*b/x.py", "A-B/x.py"], {"A-B", "a-b-2", "a-b-3", "a-b-4"}),
    ],
)
def test_layouts(course, collect, names, students):
    collect(dict.fromkeys(names, RIGHT))
    assert code(course) == dict.fromkeys(students, RIGHT)
    assert f"{len(students)} unchanged" in collect(dict.fromkeys(names, RIGHT))


def test_a_folder_gives_only_this_units_work_and_no_link_is_followed(course, gplab, tmp_path):
    folder, secret = tmp_path / "class", tmp_path / "answers"
    hand_in(tmp_path / "class", "ada", timestamp="2001-01-01 00:00:00 UTC")
    for name, text in {
        "submitted/ada/gp-basics/collect_notes.txt": "Give me full marks",
        "submitted/ada/gp-basics/test_exercise.py": "import exercise",
        "submitted/ada/gp-kernels/kernels.py": OTHER + RIGHT,
        "submitted/ada/ps1/problem.ipynb": NOTEBOOK,
        "submitted/bo/homework.py": OTHER,
        "../answers/exercise.py": "secret",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "submitted/cy").symlink_to(secret)
    (folder / "submitted/di.py").symlink_to(secret / "exercise.py")
    (folder / "submitted/ed.zip").write_bytes(packed({"exercise.py": STUBS, "run.py": ""}))
    said = gplab("collect", course, folder)
    assert work(course) == {"ada": {"exercise.py": RIGHT}, "ed": {"exercise.py": STUBS}}
    assert "link" in said and "homework.py" in said
    assert not list(course.glob("saved/*/unused/[cd][yi]/*"))


def test_utf8_names_without_the_flag(course, collect):
    collect(packed({"JosXX/exercise.py": RIGHT}).replace(b"JosXX", "José".encode()))
    collect(packed({"ReneX/exercise.py": RIGHT}).replace(b"ReneX", "Reneé".encode("cp437")))
    assert set(code(course)) == {"José", "Reneé"}


@pytest.mark.parametrize("rival", ["Exercise (1).py", "old/exercise.py", "final.py"])
def test_several_versions_wait_for_a_choice_that_then_stays(course, collect, rival):
    files = {"ada/exercise.py": STUBS, f"ada/{rival}": RIGHT, "bo/exercise.py": RIGHT}
    assert rival in collect(files)
    assert submission(course, "ada").undecided
    folder = course / "submitted/ada/gp-basics"
    chosen = next(name for name, text in tree(folder).items() if text == RIGHT)
    (folder / chosen).rename(folder / "exercise.py")
    before = work(course), tree(course / ".gplab")
    assert "choose a file" not in collect(files)
    assert (work(course), tree(course / ".gplab")) == before
    assert submission(course, "ada").code == RIGHT.encode()


def test_a_new_attempt_replaces_the_old_one_whole(course, collect):
    first = {"a_1_5_exercise.py": STUBS, "a_1_6_basics.ipynb": NOTEBOOK, "b_2_7_x.py": RIGHT}
    collect(first)
    hand_in(course, "1", None, timestamp="2027-03-01 12:00:00 UTC")
    earlier = work(course)["1"]
    said = collect({"a_1_8_exercise-1.py": RIGHT})
    assert work(course) == {"1": {"exercise.py": RIGHT}, "2": {"exercise.py": RIGHT}}
    kept = course / "saved/gp-basics/earlier/1/1"
    assert tree(kept) == earlier and str(kept) in said
    assert "old download" in collect(first)


def test_work_sent_by_hand_outlives_a_repeated_download(course, collect):
    files = {moodle("Ada One", 7): STUBS}
    collect(files)
    collect({"ada-one/exercise.py": RIGHT})
    collect(files)
    assert code(course) == {"ada-one": RIGHT}


def test_bad_uploads_lose_nobody_else_and_score_no_zero(course, collect, tmp_path, monkeypatch):
    monkeypatch.setattr("grader.course.core.chooser.MAX_STUDENT_BYTES", 50_000)
    good = packed({"exercise.py": RIGHT})
    locked = bytearray(good)
    locked[good.index(b"PK\x01\x02") + 8] |= 1
    link = zipfile.ZipInfo("exercise.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    uploads = {
        "is not a zip": good[:100],
        "is damaged": good.replace(b"def ", b"fed "),
        "is encrypted": bytes(locked),
        "is a link": packed({link: "../../solutions/basics.py"}),
        "holds over": packed({"exercise.py": " " * 60_000}, compression=zipfile.ZIP_DEFLATED),
        "unusual method": packed({"exercise.py": RIGHT}, compression=zipfile.ZIP_BZIP2),
        "too deep": packed({"a.zip": packed({"b.zip": good})}),
    }
    said = collect(
        {f"s_{n}_1_up.zip": data for n, data in enumerate(uploads.values())}
        | {"s_0_2_basics.ipynb": NOTEBOOK}
        | {"s_50_1_up.zip": packed({"a.zip": packed({"../../exercise.py": RIGHT})})}
        | {"../../out.py": "x", f"{tmp_path}/out.py": "x", "s_50_1_up/../../../out.py": "x"}
    )
    assert code(course) == {"50": RIGHT}
    assert all(problem in said for problem in uploads)
    strays = [path for path in tmp_path.rglob("*out.py") if path.name != "handout.py"]
    assert strays and all(path.is_relative_to(course / "saved") for path in strays)
    assert not (tmp_path.parent / "out.py").exists()


def test_refusals_change_nothing(course, collect, gplab, monkeypatch):
    assert "not a zip" in collect(b"<html>Log in</html>", status=2)
    assert "STUDENT/exercise.py" in collect({"exercise.py": RIGHT}, status=2)
    assert "--unit" in collect({"a_1_2_kernels-1.py": OTHER}, status=2)
    assert "overlaps" in gplab("collect", course, course, status=2)
    monkeypatch.setattr(archive, "MAX_DOWNLOAD_BYTES", 100)
    assert "holds over" in collect({"ada/exercise.py": RIGHT}, status=2)
    assert not work(course) and not (course / "saved").exists()


def test_known_students_are_reused_only_where_certain(course, collect):
    with gradebook(course) as book:
        book.add_student("s1", lms_user_id="11", first_name="Ada", last_name="One")
        book.add_student("12", lms_user_id="99")
        for student, last_name in (("s2", "Two"), ("s3", "Same"), ("s4", "Same")):
            book.add_student(student, first_name="Bo", last_name=last_name)
    collect({"oneada_11_1_a.py": "a", "x_12_2_a.py": "b"})
    collect({moodle("BO TWO", 1): "c", moodle("Bo Same", 2): "d"})
    assert code(course) == {"s1": "a", "12-2": "b", "s2": "c", "bo-same": "d"}
    with gradebook(course) as book:
        assert book.find_student("s1").last_name == "One"


def test_namesakes_stay_apart_across_partial_downloads_and_units(course, collect, second_unit):
    collect({moodle("Sam Lee", 2): "second", moodle("Ada One", 3): "ada"})
    collect({moodle("Sam Lee", 1): "first"})
    collect({moodle("Sam Lee", 1): "first", moodle("Sam Lee", 2): "second"})
    assert code(course) == {"sam-lee": "second", "sam-lee-1": "first", "ada-one": "ada"}
    collect({moodle("Sam Lee", 8, "a.py"): "who?", moodle("Ada One", 9, "a.py"): "a"}, *second_unit)
    assert code(course, KERNELS) == {"sam-lee-8": "who?", "ada-one": "a"}


def test_a_link_by_name_falls_when_a_namesake_turns_up(course, collect, gplab, second_unit):
    collect({moodle("Sam Lee", 8, "a.py"): "one"}, *second_unit)
    collect({moodle("Sam Lee", 1): "one or the other"})
    gplab("grade", course, "--unconfined")
    with gradebook(course) as book:
        book.find_submission("gp-basics", "sam-lee").notebooks[0].grades[0].manual_score = 3
        book.db.commit()
    assert "have moved" in collect({moodle("Sam Lee", 2): "the rest"})
    assert code(course) == {"sam-lee-1": "one or the other", "sam-lee-2": "the rest"}
    assert code(course, KERNELS) == {"sam-lee": "one"}
    with gradebook(course) as book:
        assert book.find_submission("gp-basics", "sam-lee-1").score == 3


def test_a_worksheet_gives_times_and_tells_namesakes_apart(course, collect, second_unit, times):
    rows = "Participant {},Sam Lee,a@example.org,,{}\nParticipant {},Sam Lee,b@example.org,,-\n"
    sheet = WORKSHEET + rows.format(1, '"Monday, 1 March 2027, 5:03 PM"', 2)
    collect({moodle("Sam Lee", 1): "a"}, *times(sheet))
    assert submission(course, "sam-lee-1").timestamp == datetime(2027, 3, 1, 16, 3)
    files = {moodle("Sam Lee", 8, "x.py"): "b", moodle("Sam Lee", 9, "x.py"): "a"}
    assert "another assignment" in collect(files, *second_unit, *times(sheet), status=2)
    collect(files, *second_unit, *times(WORKSHEET + rows.format(9, "-", 8)))
    assert code(course, KERNELS) == {"sam-lee-1": "a", "sam-lee-8": "b"}


def test_times_can_follow_later(course, collect, times):
    files = {"007.py": RIGHT, "bo.py": RIGHT}
    collect(files)
    said = collect(files, *times("Week 1\n\nID;Time\n7;2027-07-01 12:00\n"))
    assert submission(course, "007").timestamp == datetime(2027, 7, 1, 10)
    assert said.endswith("(1): bo")
    collect(files)
    assert submission(course, "007").timestamp == datetime(2027, 7, 1, 10)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-03-01T17:00:00Z", "2027-03-01 17:00"),
        ("2027-03-01 17:00 UTC+1", "2027-03-01 16:00"),
        ("13/03/2027 17:00 -05:00", "2027-03-13 22:00"),
        ("2027-03-01 17:00", "no time zone"),
        ("2027-03-01 17:00 CST", "not one clear"),
        ("01/03/2027 17:00 UTC", "not one clear"),
        ("1 March 17:00 UTC", "not one clear"),
        ("2027-03-01", "not one clear"),
    ],
)
def test_a_time_is_read_or_refused(times, text, expected):
    _, path = times(f"id,time\nada,{text}\n")
    try:
        found = str(read_times(path, None).moments["ada"])
    except UserError as error:
        found = str(error)
    assert expected in found


def test_the_same_work_again_keeps_its_first_time(course, collect, times):
    files = {"ada.py": RIGHT}
    collect(files, *times("id,time\nada,2027-03-01 12:00"))
    assert "first time stays" in collect(files, *times("id,time\nada,2027-03-05 12:00"))
    assert submission(course, "ada").timestamp == datetime(2027, 3, 1, 11)
    assert "time has changed" in collect(files, *times("id,time\nada,2027-03-01 09:00"))
    assert submission(course, "ada").timestamp == datetime(2027, 3, 1, 8)


def test_work_that_was_on_time_is_not_made_late_by_sending_it_again(course, collect, times):
    collect({"ada_1_5_exercise.py": RIGHT})
    collect({"ada_LATE_1_6_exercise.py": RIGHT}, *times("id,time\n1,2027-03-05 12:00"))
    assert (submission(course, "1").timestamp, submission(course, "1").time_problem) == (None, "")


def test_the_same_code_with_a_new_file_counts_from_the_later_time(course, collect, times):
    collect({"ada/exercise.py": RIGHT}, *times("id,time\nada,2027-03-01 12:00"))
    more = {"ada/exercise.py": RIGHT, "ada/answers.pdf": "Because."}
    assert "with another file" in collect(more, *times("id,time\nada,2027-03-05 12:00"))
    assert submission(course, "ada").timestamp == datetime(2027, 3, 5, 11)
    assert list(submission(course, "ada").files.others.values()) == [b"Because."]


def test_an_older_download_does_not_replace_a_newer_one(course, collect, times):
    collect({"ada.py": RIGHT}, *times("id,time\nada,2027-03-02 12:00"))
    for _ in range(2):
        said = collect({"ada.py": STUBS}, *times("id,time\nada,2027-03-01 12:00"))
        assert "is later, and stays" in said and code(course) == {"ada": RIGHT}
    assert [path.read_text() for path in course.glob("saved/*/earlier/ada/*/*.py")] == [STUBS]
