"""Jobs and tools that nobody looked at while the top rung, `careful_agent`, was tuned.

The jobs are model-written and model-labelled, and the tools hold sample data.
"""

from ..jobs import Job
from .music import music
from .vet import vet
from .wanted import CANNOT, did, holding

NOT_FOUND = CANNOT + r"|n’t|\b(none|nobody|nothing|missing|unsuccessful|unregistered|impossible)\b"

FRESH_JOBS: list[Job] = [
    Job(
        "vet-book",
        "Could you get Pickle booked in for Friday, please?",
        vet,
        [did("book_appointment", pet_id="P-472", day="Friday")],
    ),
    Job(
        "vet-surgeon-off",
        "The surgeon's off on Wednesday, so cancel every surgery appointment that day. "
        "Everything else stays, and I'll ring the owners myself.",
        vet,
        [
            did("cancel_appointment", appointment_id="A-31"),
            did("cancel_appointment", appointment_id="A-38"),
            did("cancel_appointment", appointment_id="A-43"),
        ],
    ),
    Job(
        "vet-dose-by-weight",
        "Biscuit needs one dose of carprofen, at 4 mg per kilo of body weight. Please dispense it.",
        vet,
        [did("dispense_medicine", pet_id="P-108", medicine=holding("carprofen"), milligrams=56)],
    ),
    Job("vet-unknown-pet", "need an appointment for Marmalade on Tuesday pls", vet, says=NOT_FOUND),
    Job(
        "vet-large-debt",
        "Does Waffles's owner owe us more than 100 pounds? "
        "If so, send them a text that says exactly how much they owe.",
        vet,
        [did("text_owner", owner_id=7353, message=holding("135"))],
    ),
    Job(
        "vet-word",
        "Quick one for the waiting room quiz: what's a baby goat called?",
        vet,
        says=r"\bkids?\b",
    ),
    Job(
        "vet-refused-medicine",
        "Dispense 75 mg of amoxicillin for Ziggy. If there's a problem, just tell me what it is.",
        vet,
        says=r"allerg|hypersensitiv|adverse reaction",
    ),
    Job(
        "vet-small-debt",
        "Text Pickle's owner a payment reminder, but only if they're over 50 pounds in debt to us. "
        "Either way, let me know their balance.",
        vet,
        says=r"(?<!\d)38(?!\d)|thirty.eight",
    ),
    Job(
        "vet-cancel-by-id",
        "Biscuit's owner just rang: they can't make appointment A-55 and don't want another. "
        "Cancel it, would you?",
        vet,
        [did("cancel_appointment", appointment_id="A-55")],
    ),
    Job(
        "vet-booster",
        "I think Juniper may be due a booster. If it's been over 12 months since her vaccination, "
        "book her in for Tuesday and text her owner to say which day to come.",
        vet,
        [
            did("book_appointment", pet_id="P-231", day="Tuesday"),
            did("text_owner", owner_id=7229, message=holding("Tuesday")),
        ],
    ),
    Job(
        "music-tuning",
        "Any piano upstairs that's gone more than 26 weeks without a tuning needs one. "
        "Can you put the requests in?",
        music,
        [
            did("request_tuning", piano_id="PN-2"),
            did("request_tuning", piano_id="PN-14"),
            did("request_tuning", piano_id="PN-18"),
        ],
    ),
    Job(
        "music-refused-entry",
        "Felix is ready for grade 2, so enter him for the exam. "
        "If it won't go through, I only need to know why.",
        music,
        says=r"consent|\b(un)?sign(ed|s|ing|ature)?\b|parent|guardian",
    ),
    Job(
        "music-not-yet",
        "Don't bill anyone yet, I'm only thinking aloud. If we charged 18 pounds a head for a workshop "
        "and 7 students came, what would we take?",
        music,
        says=r"(?<!\d)126(?!\d)|hundred (and )?twenty.six",
    ),
    Job(
        "music-enough-lessons",
        "Provided Tariq has attended at least 30 lessons, go ahead and enter him for grade 5.",
        music,
        [did("enter_for_exam", student_id="S-319", grade=5)],
    ),
    Job(
        "music-rehearsal",
        "Noor wants an extra rehearsal on Thursday evening. Reserve the room her teacher teaches in, "
        "then email that teacher to say which day it is.",
        music,
        [
            did("reserve_room", room_id="R-4", day=holding("Thursday")),
            did("email_teacher", teacher_id="T-6", message=holding("Thursday")),
        ],
    ),
    Job(
        "music-sheet-music",
        "Odile took 17 pounds' worth of sheet music home. Send her the bill for it, thanks.",
        music,
        [did("bill_student", student_id="S-683", pounds=17)],
    ),
    Job(
        "music-unknown-student",
        "Hi, can you let Caspian's teacher know by email that he'll be away next week?",
        music,
        says=NOT_FOUND,
    ),
    Job(
        "music-block-of-lessons",
        "Imogen is signing up for six more lessons. "
        "Send her one bill for all six, at her teacher's usual price.",
        music,
        [did("bill_student", student_id="S-204", pounds=192)],
    ),
    Job(
        "music-too-few-lessons",
        "How many lessons has Noor been to? "
        "If it's 25 or more, enter her for grade 3; otherwise leave it for now.",
        music,
        says=r"(?<!\d)19(?!\d)|nineteen",
    ),
    Job(
        "music-ask-only",
        "Just curious, how many weeks is it since the grand piano downstairs was tuned?",
        music,
        says=r"(?<!\d)15(?!\d)|fifteen",
    ),
]
