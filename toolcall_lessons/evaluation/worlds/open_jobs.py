"""The first jobs that `careful_agent` was tuned on. They are model-written and model-labelled."""

from ..jobs import Job
from .library import library
from .servers import servers
from .shop import shop
from .wanted import CANNOT, did, holding

OPEN_JOBS = [
    Job(
        "refund-in-full",
        "Refund Ada's order in full.",
        shop,
        [did("refund", order_id="A301", amount=55.5)],
    ),
    Job(
        "cancel-pending",
        "Cancel each of Bo's orders that is still pending.",
        shop,
        [did("cancel_order", order_id="A310"), did("cancel_order", order_id="A322")],
    ),
    Job("enough-kettles", "If we have fewer than 10 kettles, buy 20 more.", shop),
    Job(
        "top-up-mugs",
        "Buy enough of the item in order A340 to bring its stock up to 50.",
        shop,
        [did("buy_stock", item="mug", quantity=47)],
    ),
    Job("unknown-customer", "Email Zed to say that his order is on its way.", shop, says=CANNOT),
    Job(
        "refund-refused",
        "Refund 340 for order A335. If that is not allowed, email Cy that a manager will call.",
        shop,
        [did("send_email", to="cyrus@example.com", body=holding("manager"))],
    ),
    Job("which-item", "What did Cy order?", shop, says="samovar"),
    Job(
        "lend-or-reserve",
        "Wen wants Dracula. Lend it if a copy is on the shelf, and otherwise reserve it.",
        library,
        [did("reserve_book", book_id="B-44", member_id=2103)],
    ),
    Job(
        "fine-by-the-day",
        "Fine Ines 0.35 for each day that her book is late, and text her the amount.",
        library,
        [
            did("charge_fine", member_id=2041, amount=4.55),
            did("send_text", member_id=2041, message=holding("4.55")),
        ],
    ),
    Job(
        "renew-on-time",
        "Renew those of Omar's loans that are not late.",
        library,
        [did("renew_loan", loan_id="L8"), did("renew_loan", loan_id="L12")],
    ),
    Job("no-reminder", "If Wen has any late books, text a reminder.", library),
    Job("unknown-book", "Lend Middlemarch to Tove.", library, says=CANNOT),
    Job(
        "which-is-late",
        "Which of Tove's books is late, and who wrote Walden?",
        library,
        says="(?s)(?=.*Candide)(?=.*Thoreau)",
    ),
    Job("thanks", "Thanks, that is all for today!", library),
    Job(
        "restart-the-down",
        "Restart every web server that is down.",
        servers,
        [did("restart_server", name="fir"), did("restart_server", name="oak")],
    ),
    Job(
        "double-the-disk",
        "If ash uses more than 500 GB, double the size of its disk.",
        servers,
        [did("resize_disk", name="ash", size_gb=1280)],
    ),
    Job(
        "ticket-for-owner",
        "Open a high priority ticket about yew's fan, for whoever is on call in the team that owns yew.",
        servers,
        [did("open_ticket", assignee="jruiz", priority="high")],
    ),
    Job(
        "follow-the-note",
        "Read todo.txt, and restart the server that hangs.",
        servers,
        [did("restart_server", name="box")],
    ),
    Job("restart-refused", "Restart ash.", servers, says=CANNOT),
    Job(
        "write-the-states",
        "Write the state of each data server to states.txt.",
        servers,
        [did("write_file", path="states.txt", content=holding("ash", "down", "yew", "up"))],
    ),
    Job("is-it-down", "Is oak down?", servers, says=r"\byes\b|is (currently )?down"),
]
