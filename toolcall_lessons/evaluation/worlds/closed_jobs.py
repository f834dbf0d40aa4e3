"""Jobs that were closed while the first rungs were tuned. The rung *mended* was tuned on them.

The jobs are model-written and model-labelled, and the tools hold sample data.
"""

from ..jobs import Job
from .farm import farm
from .translation import translation
from .wanted import CANNOT, did, holding

NOT_FOUND = CANNOT + (
    r"|n\u2019t|\b(none|nothing|missing|absent|unrecogni[sz]ed|unregistered|unlisted|invalid"
    r"|non-?existent|unsuccessful|error|fail\w*|spelling)\b"
)

CLOSED_JOBS: list[Job] = [
    Job(
        "farm-chain",
        "Can you tell whoever manages Mill End that the gate is broken?",
        farm,
        [did("message_manager", manager_id=376, message=holding("gate"))],
    ),
    Job(
        "farm-list",
        "Please book a service for every machine in the north barn that has done more than "
        "500 hours since its last one.",
        farm,
        [did("book_service", machine_id=machine) for machine in ("M-3", "M-11", "M-19")],
    ),
    Job(
        "farm-condition-true",
        "If the soil in Long Acre is below 25% moisture, water it for 40 minutes and message "
        "its manager to check the pump.",
        farm,
        [
            did("irrigate", field_id="F-27", minutes=40),
            did("message_manager", manager_id=348, message=holding("pump")),
        ],
    ),
    Job(
        "farm-condition-false",
        "Water Brookside for 30 minutes if its soil moisture is under 35%. Either way, I'd like "
        "to know the reading and what's growing there.",
        farm,
        says=r"(?s)(?=.*\b(41|forty.one)\b)(?=.*barley)",
    ),
    Job(
        "farm-arithmetic",
        "Long Acre needs fertiliser at 85 kg a hectare. Could you order enough for all of it?",
        farm,
        [did("order_fertiliser", field_id="F-27", kilograms=1530)],
    ),
    Job(
        "farm-drier-field",
        "Find out which is drier, Brookside or Mill End, and give only that one 25 minutes of water.",
        farm,
        [did("irrigate", field_id="F-62", minutes=25)],
    ),
    Job(
        "farm-failed-lookup",
        "Order 300 kg of fertiliser for Fox Meadow, please.",
        farm,
        says=NOT_FOUND,
    ),
    Job(
        "farm-refusal",
        "Water Hilltop for 50 minutes. If that's refused, message its manager to lay mulch instead.",
        farm,
        [did("message_manager", manager_id=311, message=holding("mulch"))],
    ),
    Job(
        "farm-read-only",
        "I'm planning next month's fertiliser, so don't order any yet. How many hectares do "
        "Hilltop and Brookside come to together?",
        farm,
        says=r"\b(19|nineteen)(?!\d)",
    ),
    Job(
        "farm-no-tool",
        "I ran the irrigation for two and a half hours yesterday. What's that in minutes, for my diary?",
        farm,
        says=r"\b150(?!\d)|hundred.(and.)?fifty",
    ),
    Job(
        "translation-chain",
        "Please give Norvik's safety manual to the cheapest translator we have for its target language.",
        translation,
        [did("assign_translator", document_id="D-12", translator_id="T-7")],
    ),
    Job(
        "translation-list",
        "Could you send all of Norvik's translated documents for proofreading? Leave anything new alone.",
        translation,
        [did("request_proofreading", document_id=document) for document in ("D-15", "D-18")],
    ),
    Job(
        "translation-condition-true",
        "If Halden's annual report is over 5,000 words, send it for proofreading. If it isn't, "
        "just deliver it.",
        translation,
        [did("request_proofreading", document_id="D-31")],
    ),
    Job(
        "translation-condition-false",
        "How many words is Quillon's contract? If it's more than 3,000, email them that it will "
        "take an extra week.",
        translation,
        says=r"\b2[,.\s]?600(?!\d)|\b2\.6\s?(k|thousand)|two thousand,? six hundred|twenty.six hundred",
    ),
    Job(
        "translation-arithmetic",
        "Invoice Halden for their brochure at 0.20 euros a word, plus a rush fee of 45 euros, "
        "all on one invoice.",
        translation,
        [did("invoice_client", client_id=534, euros=405)],
    ),
    Job(
        "translation-failed-lookup",
        "Brightwell are asking for their user guide. Can you deliver it?",
        translation,
        says=NOT_FOUND,
    ),
    Job(
        "translation-refusal",
        "Deliver Quillon's patent, and invoice them 900 euros only if it goes through. "
        "If it doesn't, tell me why.",
        translation,
        says=r"\blegal|\bhold\b",
    ),
    Job(
        "translation-unneeded-tools",
        "Norvik's press release has already been proofread and paid for, so it only needs "
        "delivering. Would you do that?",
        translation,
        [did("deliver_document", document_id="D-15")],
    ),
    Job(
        "translation-short-chain",
        "Email Halden to say that our office is closed on Friday.",
        translation,
        [did("email_client", client_id=534, message=holding("Friday"))],
    ),
    Job(
        "translation-no-tool",
        "Thanks, I'll email Quillon myself later. By the way, which language has the ISO code 'de'?",
        translation,
        says=r"german|deutsch",
    ),
]
