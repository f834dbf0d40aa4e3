"""A music school. Sample data. The jobs that use it are model-written and model-labelled."""

from typing import Any

from ...tools import ToolRegistry

STUDENTS = {
    "imogen": "S-204",
    "tariq": "S-319",
    "noor": "S-426",
    "felix": "S-557",
    "odile": "S-683",
}
DETAILS: dict[str, dict[str, Any]] = {
    "S-204": {"instrument": "violin", "teacher_id": "T-6", "lessons_attended": 27},
    "S-319": {"instrument": "piano", "teacher_id": "T-13", "lessons_attended": 34},
    "S-426": {"instrument": "cello", "teacher_id": "T-6", "lessons_attended": 19},
    "S-557": {"instrument": "trumpet", "teacher_id": "T-21", "lessons_attended": 12},
    "S-683": {"instrument": "piano", "teacher_id": "T-13", "lessons_attended": 41},
}
TEACHERS: dict[str, dict[str, Any]] = {
    "T-6": {"pounds_per_lesson": 32, "room_id": "R-4"},
    "T-13": {"pounds_per_lesson": 28, "room_id": "R-9"},
    "T-21": {"pounds_per_lesson": 23, "room_id": "R-17"},
}
PIANOS: dict[str, list[dict[str, Any]]] = {
    "upstairs": [
        {"piano_id": "PN-2", "kind": "upright", "weeks_since_tuning": 31},
        {"piano_id": "PN-5", "kind": "grand", "weeks_since_tuning": 8},
        {"piano_id": "PN-10", "kind": "upright", "weeks_since_tuning": 24},
        {"piano_id": "PN-14", "kind": "grand", "weeks_since_tuning": 45},
        {"piano_id": "PN-18", "kind": "upright", "weeks_since_tuning": 29},
    ],
    "downstairs": [
        {"piano_id": "PN-23", "kind": "upright", "weeks_since_tuning": 37},
        {"piano_id": "PN-27", "kind": "grand", "weeks_since_tuning": 15},
    ],
}
WITHOUT_CONSENT = {"S-557"}


def find_student(first_name: str) -> dict[str, str]:
    """Look up a student's id by their first name."""
    key = first_name.lower().strip()
    if key not in STUDENTS:
        raise LookupError(f"No student is called {first_name}.")
    return {"student_id": STUDENTS[key]}


def get_student_details(student_id: str) -> dict[str, Any]:
    """Get a student's instrument and teacher, and how many lessons they have attended."""
    _check_student(student_id)
    return DETAILS[student_id]


def get_teacher_details(teacher_id: str) -> dict[str, Any]:
    """Get a teacher's price for a lesson and the room they teach in."""
    _check_teacher(teacher_id)
    return TEACHERS[teacher_id]


def list_pianos(floor: str) -> list[dict[str, Any]]:
    """List the pianos on a floor: upstairs or downstairs."""
    key = floor.lower().strip()
    if key not in PIANOS:
        raise LookupError(f"No floor is called {floor}. The floors are upstairs and downstairs.")
    return PIANOS[key]


def request_tuning(piano_id: str) -> str:
    """Ask the tuner to tune one piano."""
    if not any(each["piano_id"] == piano_id for floor in PIANOS.values() for each in floor):
        raise LookupError(f"No piano has the id {piano_id}.")
    return "The tuning is requested."


def enter_for_exam(student_id: str, grade: int) -> str:
    """Enter a student for the next exam at a grade."""
    _check_student(student_id)
    if student_id in WITHOUT_CONSENT:
        raise PermissionError(
            "This student cannot be entered: a parent has not signed the consent form."
        )
    return "The student is entered."


def reserve_room(room_id: str, day: str) -> str:
    """Reserve a room for the evening of a day of the week."""
    if not any(teacher["room_id"] == room_id for teacher in TEACHERS.values()):
        raise LookupError(f"No room has the id {room_id}.")
    return "The room is reserved."


def bill_student(student_id: str, pounds: float) -> str:
    """Send a student a bill for a total amount."""
    _check_student(student_id)
    return "The bill is sent."


def email_teacher(teacher_id: str, message: str) -> str:
    """Send an email to a teacher."""
    _check_teacher(teacher_id)
    return "The email is sent."


def _check_student(student_id: str) -> None:
    if student_id not in DETAILS:
        raise LookupError(f"No student has the id {student_id}.")


def _check_teacher(teacher_id: str) -> None:
    if teacher_id not in TEACHERS:
        raise LookupError(f"No teacher has the id {teacher_id}.")


def music() -> ToolRegistry:
    tools = ToolRegistry()
    for reading in (find_student, get_student_details, get_teacher_details, list_pianos):
        tools.register(reading, idempotent=True)
    for acting in (request_tuning, enter_for_exam, reserve_room, bill_student, email_teacher):
        tools.register(acting)
    return tools
