"""Whose grade is whose, and what goes back to the LMS. No real class's files are used."""

import csv
import zipfile
from datetime import datetime
from pathlib import PurePosixPath

import nbformat
import pytest
from builders import command, grades, master, save, student

from toolcall_lessons._support.errors import CourseError
from toolcall_lessons.classroom.grading.archives import File
from toolcall_lessons.classroom.grading.gradebook import Grade
from toolcall_lessons.classroom.grading.groups import read_groups
from toolcall_lessons.classroom.grading.records import Result
from toolcall_lessons.classroom.grading.returning import write_returns
from toolcall_lessons.classroom.grading.roster import match_roster
from toolcall_lessons.classroom.grading.sheets import fill_sheet, read_sheet, sheet_ids
from toolcall_lessons.classroom.grading.submissions import Submission, find_submissions
from toolcall_lessons.classroom.grading.tables import read_table
from toolcall_lessons.classroom.grading.times import read_time
from toolcall_lessons.classroom.handout import make_handout

HALF, RIGHT = (nbformat.writes(student(f"def f(n): return {n}")) for n in ("4", "2 * n"))
ON_TIME, LATE = "Sunday, 1 March 2026, 9:05 PM", "Monday, 2 March 2026, 12:05 AM"
MOODLE_END = [
    "Grade",
    "Maximum Grade",
    "Grade can be changed",
    "Last modified (submission)",
    "Last modified (grade)",
    "Feedback comments",
]
# Red is group 1, and participant 1 is in Blue, which is group 2.
MOODLE_GROUPS = [
    ["Identifier", "Full name", "Email address", "Status", "Group", *MOODLE_END],
    ["Participant 1", "Ada B", "a@x.test", "Submitted", "Blue", "", "10.00", "Yes", LATE, "-", ""],
    ["Participant 2", "Bo C", "b@x.test", "Submitted", "Red", "", "10.00", "Yes", ON_TIME, "-", ""],
    ["Participant 3", "Cy D", "c@x.test", "Submitted", "Red", "", "10.00", "Yes", ON_TIME, "-", ""],
    ["Participant 4", "Di E", "d@x.test", "No submission", "Tan", "", "10.00", "Yes", "-", "-", ""],
]
RED, BLUE = "Red_1_assignsubmission_file/hw.ipynb", "Blue_2_assignsubmission_file/hw.ipynb"
CANVAS = [
    ["Student", "ID", "SIS Login ID", "Section", "Quiz (5)", "HW (6)", "Current Score (Fall)"],
    ["", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "5.00", "10.00", "(read only)"],
    ["Bee, Ada", "11", "ada", "A", "4.00", "", "80"],
    ["Cee, Bo", "12", "bo", "A", "3.00", "", "60"],
    ["Dee, Cy", "13", "cy", "A", "", "7.00", "70"],
    ["Student, Test", "14", "0123456789abcdef0123456789abcdef01234567", "A", "", "", ""],
]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def without(rows, *headers):
    kept = [n for n, header in enumerate(rows[0]) if header not in headers]
    return [[row[n] for n in kept] for row in rows]


def found(files, known=()):
    """`files` has each file's text by its path, or is a list of paths."""
    if isinstance(files, list):
        files = {path: path for path in files}
    listed = [File(PurePosixPath(path), text.encode) for path, text in files.items()]
    return find_submissions(listed, "hw", known)


class Week:
    """Everything but the running of notebooks: each submission is given its score out of 10."""

    def __init__(self, folder, scores, rows=None, groups=None):
        sheet, known = None, []
        if rows:
            sheet = read_sheet(write_csv(folder / "sheet.csv", rows), None, ["hw"])
            known = sheet_ids(sheet)
        if groups:
            groups = write_csv(folder / "groups.csv", groups)
        self.folder = folder
        self.roster = match_roster(found(list(scores), known), sheet, groups)
        self.members, marked = {}, []
        (folder / "feedback").mkdir(exist_ok=True)
        for group in self.roster.members.values():
            for member in group:
                score = scores[str(member.uploads[0].file.path)]
                awaited = [("total", why) for why in self.roster.doubts.get(member.student, ())]
                marked.append(Grade(member, Result(), {}, {"f": score or 0}, awaited))
                if score is None:
                    marked[-1].awaited.append(("f", "It awaits a mark."))
                self.members[member.student] = member
                (folder / f"feedback/{member.stem}.html").write_text(member.student, "utf-8")
        self.notes = write_returns(folder, marked)
        if sheet:
            self.notes += fill_sheet(sheet, marked, 10, folder / "upload.csv")
            self.upload = read_table(folder / "upload.csv")

    def column(self, key, value):
        key, value = self.upload[0].index(key), self.upload[0].index(value)
        return {row[key]: row[value] for row in self.upload[1:] if row[key]}

    def pages(self, name):
        with zipfile.ZipFile(self.folder / name) as archive:
            return {each: archive.read(each).decode() for each in archive.namelist()}


# Moodle


@pytest.mark.parametrize("blind", [False, True])
def test_each_member_of_a_moodle_group_gets_their_own_groups_score(tmp_path, blind):
    rows, absent = MOODLE_GROUPS, "Di E"
    if blind:
        rows, absent = without(rows, "Full name", "Email address"), "Participant 4"
    week = Week(tmp_path, {RED: 9, BLUE: 4}, rows)
    expected = {"Participant 1": "4", "Participant 2": "9", "Participant 3": "9"}
    assert week.column("Identifier", "Grade") == expected
    assert week.roster.missing == [absent]


def test_a_groups_number_is_never_taken_for_a_participants(tmp_path):
    week = Week(tmp_path, {RED: 9}, without(MOODLE_GROUPS, "Group"))
    assert week.upload[1:] == []
    assert "its number is that of Ada B" in week.roster.doubts["Red"][0]


def test_a_moodle_that_gives_each_member_a_copy(tmp_path):
    names = [
        "Red-Bo C_2_assignsubmission_file_/hw.ipynb",
        "Blue-Ada B_1_assignsubmission_file_/a.ipynb",
    ]
    week = Week(tmp_path, dict(zip(names, [9, 4], strict=True)), MOODLE_GROUPS)
    assert week.column("Identifier", "Grade") == {"Participant 1": "4", "Participant 2": "9"}


def test_the_submission_of_all_who_have_no_group_goes_to_review(tmp_path):
    rows = [[cell.replace("Red", "Default group") for cell in row] for row in MOODLE_GROUPS]
    week = Week(tmp_path, {"Default group_assignsubmission_file/hw.ipynb": 9}, rows)
    assert list(week.roster.doubts) == ["Bo C", "Cy D"]


@pytest.mark.parametrize("extra", [[], ["Marker"], ["Due date"]])
def test_blind_marking_goes_by_the_participants_number(tmp_path, extra):
    rows = [["Identifier", "Status", *extra, *MOODLE_END]]
    for number in (7, 8, 9):
        cells = ["Submitted", *["-"] * len(extra), "", "10.00", "Yes", ON_TIME, "-", ""]
        rows.append([f"Participant {number}", *cells])
    scores = {f"Participant_{n}_assignsubmission_file/hw.ipynb": n for n in (7, 8)}
    week = Week(tmp_path, scores, rows)
    assert week.upload[0] == ["Identifier", "Grade", "Last modified (grade)", "Feedback comments"]
    assert week.column("Identifier", "Grade") == {"Participant 7": "7", "Participant 8": "8"}
    assert week.roster.missing == ["Participant 9"]


def test_a_markers_comment_in_moodle_is_not_replaced(tmp_path):
    rows = [list(row) for row in MOODLE_GROUPS]
    rows[2][-1] = "Good, but see me."
    assert "Feedback comments" not in Week(tmp_path, {RED: 9}, rows).upload[0]


def test_a_worksheet_with_no_header_is_refused(tmp_path):
    with pytest.raises(CourseError, match="sheet.csv is not a grade sheet"):
        Week(tmp_path, {RED: 9}, MOODLE_GROUPS[1:])


def test_groups_go_from_moodles_zip_to_its_uploads(tmp_path):
    save(master("f"), tmp_path / "hw.ipynb")
    write_zip(tmp_path / "all.zip", {RED: RIGHT, BLUE: HALF})
    write_csv(tmp_path / "sheet.csv", MOODLE_GROUPS)
    flags = ["--out=out", "--sheet=sheet.csv", "--due=2026-03-01 23:59", "--late-penalty=10"]
    done = command("grade", "hw.ipynb", "all.zip", *flags, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert [row[:3] for row in read_table(tmp_path / "out/upload_to_moodle.csv")[1:]] == [
        ["Participant 1", "Ada B", "4"],  # half marks, and a day late
        ["Participant 2", "Bo C", "10"],
        ["Participant 3", "Cy D", "10"],
    ]
    assert "Di E" in (tmp_path / "out/report.html").read_text("utf-8")
    with zipfile.ZipFile(tmp_path / "out/return_to_moodle.zip") as archive:
        assert len(archive.namelist()) == 2
        assert b"1 day late" in archive.read("Blue_2_assignsubmission_file_feedback.html")
        assert b"day late" not in archive.read("Red_1_assignsubmission_file_feedback.html")


# Canvas


def test_canvas_goes_from_its_zip_to_an_upload_of_one_assignment(tmp_path):
    save(master("f"), tmp_path / "hw.ipynb")
    untouched = nbformat.writes(make_handout(master("f")))
    files = {
        "beeada_11_100_hw.ipynb": RIGHT,
        "beeada_11_101_hw-1.ipynb": untouched,
        "ceebo_12_102_hw.ipynb": RIGHT,
        "ceebo_12_103_hw-1.ipynb": HALF,
    }
    write_zip(tmp_path / "all.zip", files)
    write_csv(tmp_path / "sheet.csv", CANVAS)
    done = command("grade", "hw.ipynb", "all.zip", "--out=out", "--sheet=sheet.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert grades(tmp_path / "out")["ceebo"]["status"] == "review"
    assert read_table(tmp_path / "out/upload_to_canvas.csv") == [
        ["Student", "ID", "SIS Login ID", "Section", "HW (6)"],
        ["    Points Possible", "", "", "", "10"],
        ["Bee, Ada", "11", "ada", "A", "10"],
    ]
    with zipfile.ZipFile(tmp_path / "out/return_to_canvas.zip") as archive:
        assert archive.namelist() == ["beeada_11_101_feedback.html"]


@pytest.mark.parametrize("group", ["Red", "team_1", "Team 1"])
def test_a_canvas_group_is_reviewed_until_its_members_are_named(tmp_path, group):
    scores = {f"{group.lower().replace(' ', '')}_11_100_hw.ipynb": 8}
    assert Week(tmp_path, scores, CANVAS).column("ID", "HW (6)") == {}
    groups = [["name", "canvas_user_id", "user_id", "group_name"]]
    groups += [["Ada Bee", "11", "12", group], ["Cy Dee", "13", "11", group], ["Bo", "12", "", ""]]
    week = Week(tmp_path, scores, CANVAS, groups)
    assert week.column("ID", "HW (6)") == {"11": "8", "13": "8"}
    assert week.roster.missing == ["Cee, Bo"]


def test_anonymous_canvas_files_are_graded_and_returned_but_reach_no_row(tmp_path):
    scores = {"anon_aB3xZ_100_hw.ipynb": 8, "LATE_anon_12345_101_hw.ipynb": 6}
    week = Week(tmp_path, scores, CANVAS)
    late = {name: member.uploads[0].late for name, member in week.members.items()}
    assert late == {"anon_12345": True, "anon_aB3xZ": False}
    assert (week.column("ID", "HW (6)"), week.roster.missing) == ({}, [])
    assert week.pages("return_to_canvas.zip") == {
        "anon_aB3xZ_100_feedback.html": "anon_aB3xZ",
        "anon_12345_101_feedback.html": "anon_12345",
    }


@pytest.mark.parametrize(
    "header",
    ["Current Score (Fall)", "Labs Unposted Final Score (Fall (2))", "Override Score", "Notes"],
)
def test_a_column_that_canvas_computes_is_no_assignment(tmp_path, header):
    rows = [["Student", "ID", "Section", header, "Week 1 (6)"], ["Bee, Ada", "11", "A", "80", ""]]
    path = write_csv(tmp_path / "sheet.csv", rows)
    assert read_sheet(path, None, ["hw"]).column == 4
    with pytest.raises(CourseError, match=r"The choices: Week 1 \(6\)\.$"):
        read_sheet(path, header, [])


def test_an_assignment_may_be_named_like_a_computed_column(tmp_path):
    rows = [["Student", "ID", "Section", "Lab final score (5)", "Quiz (6)"]]
    rows += [["Points Possible", "", "", "10", "5"], ["Bee, Ada", "11", "A", "", ""]]
    with pytest.raises(CourseError, match=r"Lab final score \(5\); Quiz \(6\)"):
        read_sheet(write_csv(tmp_path / "sheet.csv", rows), None, ["hw"])


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_headers_in_another_case_go_back_as_the_importer_spells_them(tmp_path, case):
    rows = [[case(cell) for cell in CANVAS[0]], *CANVAS[1:]]
    upload = Week(tmp_path, {"beeada_11_100_hw.ipynb": 8}, rows).upload
    assert upload[0] == ["Student", "ID", "SIS Login ID", "Section", case("HW (6)")]
    assert upload[2] == ["Bee, Ada", "11", "ada", "A", "8"]
    rows = [[case(cell) for cell in MOODLE_GROUPS[0]], *MOODLE_GROUPS[1:]]
    week = Week(tmp_path, {BLUE: 4}, rows)
    assert week.column("Identifier", "Grade") == {"Participant 1": "4"}
    assert "Last modified (grade)" in week.upload[0]


def test_a_maximum_that_can_be_read_in_two_ways_is_refused(tmp_path):
    rows = [[cell.replace("10.00", "1,000") for cell in row] for row in CANVAS]
    with pytest.raises(CourseError, match=r"sheet.csv: 'HW \(6\)' is out of '1,000'"):
        Week(tmp_path, {}, rows)


def test_a_name_in_an_upload_is_no_formula(tmp_path):
    rows = [*CANVAS, ["=Eee, Di", "15", "di", "A", "", "", ""]]
    assert Week(tmp_path, {"eeedi_15_100_hw.ipynb": 8}, rows).column("ID", "Student") == {
        "15": "'=Eee, Di"
    }


# Blackboard


def test_blackboard_gets_usernames_and_one_column(tmp_path):
    column = "HW [Total Pts: 20 Score] |2"
    rows = [["Last Name", "First Name", "Username", "Student ID", "Quiz [Total Pts: 5] |1", column]]
    rows += [["Bee", "Ada", "a_bee", "1", "4", ""], ["Cee", "Bo", "bo", "2", "3", ""]]
    week = Week(tmp_path, {"Week_1_a_bee_attempt_2026-03-01-09-05-00_hw.ipynb": 8}, rows)
    assert week.upload == [[*rows[0][:3], column], ["Bee", "Ada", "a_bee", "16"]]
    assert week.members["a_bee"].uploads[0].time == datetime(2026, 3, 1, 9, 5)
    assert week.roster.missing == ["Cee, Bo"]
    assert week.pages("feedback.zip") == {"a_bee.html": "a_bee"}


def test_a_blackboard_receipt_says_whose_a_renamed_file_is():
    receipt = "Name: Ada Bee (ada_b)\nAssignment: HW\n\nFiles:\n\tFilename: HW_3f2a.ipynb\n"
    [only] = found({"HW_ada_b_attempt_2026-03-01-09-05-00.txt": receipt, "HW_3f2a.ipynb": RIGHT})
    assert (only.student, len(only.uploads)) == ("ada_b", 2)


# Names


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("beeada_LATE_11_100_hw.ipynb", ("beeada", "Canvas", "11")),
        ("Ada B_7_assignsubmission_file/hw.ipynb", ("Ada B", "Moodle", "7")),
        ("HW 1_ada_attempt_2026-03-01-09-05-00_hw.ipynb", ("ada", "Blackboard", "ada")),
        ("ada.ipynb", ("ada", "", "")),
        ("late/ada.ipynb", ("ada", "", "")),
        ("late/ada/hw.ipynb", ("ada", "", "")),
        ("submitted/ada/ps1/hw.ipynb", ("ada", "", "")),
        ("hw_2026_01_ada.ipynb", ("hw_2026_01_ada", "", "")),
    ],
)
def test_a_batch_of_one_file_keeps_its_student(path, expected):
    [only] = found([path])
    assert (only.student, only.lms, only.lms_id) == expected


def test_one_students_file_name_does_not_change_the_lms():
    paths = ["beeada_11_100_hw.ipynb", "ceebo_12_101_Bo_7_assignsubmission_file_hw.ipynb"]
    assert [(each.lms, each.lms_id) for each in found(paths)] == [
        ("Canvas", "11"),
        ("Canvas", "12"),
    ]


@pytest.mark.parametrize(
    ("paths", "counts"),
    [
        (["ada/mine.ipynb", "ada/util.py", "bo/final.ipynb"], {"ada": 2, "bo": 1}),
        (["ada.ipynb", "ada_notes.pdf", "bo.pdf"], {"ada": 2, "bo": 1}),
        (["ada.ipynb", "bo.ipynb", "README.md"], {"ada": 1, "bo": 1}),
        (["Section A/ada.ipynb", "Section B/bo.ipynb"], {"ada": 1, "bo": 1}),
        (
            ["section1/li/hw.ipynb", "section1/bo/hw.ipynb", "section2/li/hw.ipynb"],
            {"bo": 1, "li (section1/li/)": 1, "li (section2/li/)": 1},
        ),
        (["source/ps1/hw.ipynb", "submitted/ada/ps1/hw.ipynb"], {"ada": 1}),
        (
            ["x/hw-ada/hw.ipynb", "x/hw-ada/README.md", "x/hw-bo/hw.ipynb"],
            {"hw-ada": 2, "hw-bo": 1},
        ),
    ],
)
def test_each_file_in_plain_folders_goes_to_its_student(paths, counts):
    assert {each.student: len(each.uploads) for each in found(paths)} == counts


@pytest.mark.parametrize(
    ("pattern", "earlier"),
    [
        ("{name}/{name}_hw.ipynb", ["ada_hw", "bo_hw"]),
        ("{name}/work.zip", ["work (ada/work)", "work (bo/work)"]),
        ("hw_1{number}_10{number}_{name}.ipynb", ["hw (10)", "hw (11)"]),
        ("HW_s_{name}_attempt_2026-03-01-09-00-00_hw.ipynb", ["ada", "bo"]),
    ],
)
def test_the_names_in_an_earlier_results_folder_stay(pattern, earlier):
    paths = [pattern.format(name=name, number=n) for n, name in enumerate(["ada", "bo"])]
    assert [each.student for each in found(paths)] != earlier
    assert [each.student for each in found(paths, earlier)] == earlier


def test_github_folders_find_their_rows_beside_a_latecomers_file(tmp_path):
    scores = {"hw-1-ada/hw.ipynb": 8, "hw-1-bo/hw.ipynb": 6, "Cy Dee.ipynb": 5}
    week = Week(tmp_path, scores, CANVAS)
    assert week.column("ID", "HW (6)") == {"11": "8", "12": "6", "13": "5"}
    assert week.roster.missing == []


def test_a_name_that_fits_two_students_goes_to_review(tmp_path):
    week = Week(
        tmp_path, {"Ada Bee.ipynb": 8}, [*CANVAS, ["Bee, Ada", "15", "ab", "A", "", "", ""]]
    )
    assert week.column("ID", "HW (6)") == {}
    assert "Bee, Ada (11) or Bee, Ada (15)" in week.roster.doubts["Ada Bee"][0]


# Groups files


def test_a_groups_file_alone_gives_each_member_the_grade(tmp_path):
    save(master("f"), tmp_path / "hw.ipynb")
    write_zip(tmp_path / "all.zip", {"ada.ipynb": RIGHT, "Blue.ipynb": HALF})
    rows = [["Red", "ada"], ["Red", "bo"], ["Blue", "cy"], ["Blue", "di"], ["Tan", "ed"]]
    write_csv(tmp_path / "groups.csv", [["group", "student"], *rows])
    done = command("grade", "hw.ipynb", "all.zip", "--out=out", "--groups=groups.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    scores = {name: row["score"] for name, row in grades(tmp_path / "out").items()}
    assert scores == {"ada": "1", "bo": "1", "cy": "0.5", "di": "0.5"}
    assert "1 sent nothing" in done.stdout


@pytest.mark.parametrize(
    ("second_try", "expected"),
    [(HALF, []), (RIGHT, ["Changed: 'cy' from 0.5 to 1", "Changed: 'di' from 0.5 to 1"])],
    ids=["the same work", "better work"],
)
def test_a_group_whose_members_are_named_later_has_not_lost_its_score(
    tmp_path, second_try, expected
):
    save(master("f"), tmp_path / "hw.ipynb")
    write_zip(tmp_path / "all.zip", {"Blue.ipynb": HALF})
    assert command("grade", "hw.ipynb", "all.zip", "--out=out", cwd=tmp_path).returncode == 0
    write_zip(tmp_path / "all.zip", {"Blue.ipynb": second_try})
    write_csv(tmp_path / "groups.csv", [["group", "student"], ["Blue", "cy"], ["Blue", "di"]])
    done = command("grade", "hw.ipynb", "all.zip", "--out=out", "--groups=groups.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stdout.splitlines() if line.startswith("Changed")] == expected


def test_one_group_may_be_typed_in_several_ways(tmp_path):
    groups = [["Group", "Student"], ["Rosé", "ada"], ["ROSE\u0301.", "bo"], ["Ｒｏｓé", "Cy Dee"]]
    week = Week(tmp_path, {"ada.ipynb": 8}, CANVAS, groups)
    assert week.column("ID", "HW (6)") == {"11": "8", "12": "8", "13": "8"}


def test_different_work_from_one_group_goes_to_review(tmp_path):
    groups = [["group", "student"], ["Red", "ada"], ["Red", "bo"], ["Red", "cy"]]
    week = Week(tmp_path, {"ada.ipynb": 8, "bo.ipynb": 3}, CANVAS, groups)
    assert set(week.roster.doubts) == {"ada", "bo", "Dee, Cy"}
    assert week.column("ID", "HW (6)") == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("group,student\nRed,ada\nBlue,ada", "line 3: Bee, Ada is in both Red and Blue"),
        ("group,student\nRed,ada\n,bo", "line 3: bo has no group"),
        ("group,student\nRed,Bee, Ada", "line 2 has more cells"),
        ('group,student\nRed,"Bee, Adda"', "line 2: .* Did you mean 'Bee, Ada'"),
        ("Red,ada\nRed,bo", "needs a header"),
        ("group,student\n", "puts nobody in a group"),
    ],
)
def test_an_unclear_groups_file_is_refused(tmp_path, text, message):
    roll = read_sheet(write_csv(tmp_path / "sheet.csv", CANVAS), None, ["hw"]).people
    (tmp_path / "groups.csv").write_text(text, "utf-8")
    with pytest.raises(CourseError, match=f"groups.csv.*{message}"):
        read_groups(tmp_path / "groups.csv", roll, [])


# Times


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Monday, 2 March 2026, 12:05 AM", datetime(2026, 3, 2, 0, 5)),
        ("Monday, March 2, 2026, 12:05 PM", datetime(2026, 3, 2, 12, 5)),
        ("lundi 2 mars 2026, 21:05", datetime(2026, 3, 2, 21, 5)),
        ("2026年03月2日 星期一 下午 9:05", datetime(2026, 3, 2, 21, 5)),
        ("poniedziałek, 2 listopada 2026, 09:05", datetime(2026, 11, 2, 9, 5)),
        ("petak, 2. listopada 2026., 09:05", datetime(2026, 10, 2, 9, 5)),
        ("3/13/2026 9:05", datetime(2026, 3, 13, 9, 5)),
        ("2 listopada 2026, 09:05", None),
        ("3/2/2026 9:05", None),
        ("2 March 2026, 9:05 EST", None),
        ("2 March 2026", None),
        ("-", None),
    ],
)
def test_a_time_is_read_only_if_it_has_one_reading(text, expected):
    assert read_time(text) == expected


def test_moodles_time_is_not_given_to_a_file_that_came_by_another_way(tmp_path):
    week = Week(tmp_path, {RED: 9, "Ada B.ipynb": 4}, MOODLE_GROUPS)
    assert week.members["Cy D"].handed_in == datetime(2026, 3, 1, 21, 5)
    assert week.members["Ada B"].handed_in is None


def times(files):
    return {each.student: {upload.time for upload in each.uploads} for each in found(files)}


def test_nbgraders_time_is_that_of_this_assignment():
    files = {}
    for folder, name, day in [
        ("ada/ps1", "hw", 1),
        ("ada/ps2", "other", 8),
        ("bo/ps1", "hw", 2),
        ("bo/ps2", "hw", 9),
    ]:
        files[f"submitted/{folder}/{name}.ipynb"] = RIGHT
        files[f"submitted/{folder}/timestamp.txt"] = f"2026-03-0{day} 09:05:00.123456 UTC"
    assert times(files) == {"ada": {datetime(2026, 3, 1, 9, 5)}, "bo": {None}}


def test_a_timestamp_that_a_student_wrote_is_not_believed():
    files = {"ada/hw/hw.ipynb": RIGHT, "bo/hw/hw.ipynb": RIGHT}
    files["ada/hw/timestamp.txt"] = "2026-03-01 09:05:00 UTC"
    assert times(files) == {"ada": {None}, "bo": {None}}


# Returning work


def test_only_final_grades_are_returned_and_an_old_zip_does_not_linger(tmp_path):
    ada, bo = "Ada_B_7_assignsubmission_file/hw.ipynb", "Bo C_8_assignsubmission_file/hw.ipynb"
    pages = Week(tmp_path, {ada: 8, bo: None}).pages("return_to_moodle.zip")
    assert pages == {"Ada B_7_assignsubmission_file_feedback.html": "Ada_B"}
    Week(tmp_path, {ada: None, bo: None})
    assert not (tmp_path / "return_to_moodle.zip").exists()


def test_members_with_different_grades_do_not_share_a_page(tmp_path):
    week = Week(tmp_path, {RED: 9}, MOODLE_GROUPS)
    marked = [
        Grade(week.members["Bo C"], Result(), {}, {"f": 9}),
        Grade(week.members["Cy D"], Result(), {}, {"f": 5}),
    ]
    assert "whose grades differ" in write_returns(tmp_path, marked)[0]
    assert week.pages("feedback.zip") == {"Bo C.html": "Bo C", "Cy D.html": "Cy D"}
    assert not (tmp_path / "return_to_moodle.zip").exists()


def test_canvas_is_not_given_one_students_page_under_anothers_id(tmp_path):
    groups = [["group", "student"], ["Red", "ada"], ["Red", "bo"]]
    week = Week(tmp_path, {"beeada_11_100_hw.ipynb": 8}, CANVAS, groups)
    assert week.pages("return_to_canvas.zip") == {"beeada_11_100_feedback.html": "beeada"}
    assert week.pages("feedback.zip") == {f"{Submission('Cee, Bo').stem}.html": "Cee, Bo"}
