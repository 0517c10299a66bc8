"""Running the office from the console."""

import csv
import io
import re

from bot import doctor
from bot.features.reports.making import REPORTS
from bot.web.console import office
from bot.web.console.office import uploads
from ledger.store.identity import accounts, people
from ledger.store.messaging import examples
from tests.bot.web.reading import in_order, words

LOANS = (
    "borrower_id,name,branch,officer,currency,principal,annual_rate_percent,interest_method,instalments,frequency,"
    "disbursed_on\n7001,Halima Noor,nairobi,amina,KES,12000,24,flat,12,monthly,03/02/2026\n"
)
STATEMENT = "Receipt No.,Completion Time,Details,Transaction Status,Paid In,Withdrawn,A/C No.\n"
STATEMENT += "UCB1234XYZ,2026-03-10 09:00:00,Pay Bill,Completed,750.00,,8832\n"
FOR_ADMINS = ("/imports", "/examples", "/staff/change", "/staff/sign-in-link")


def paths(method):
    routes = (route for router in office.ROUTERS for route in router.routes if method in route.methods)
    return [re.sub(r"{\w+}", "1", route.path.replace("{kind}", "loans")).removeprefix("/console/") for route in routes]


def apply(browser, tried):
    return browser.finished(browser.submit(f"imports/{tried.url.path.rpartition('/')[2]}/apply"))


def test_every_office_route_checks_the_role_the_token_and_the_site(lender, web):
    officer, supervisor, admin = map(web.console, ("amina", "wekesa", "admin"))
    file = {"loans": ("loans.csv", LOANS)}

    for path in paths("GET"):
        assert officer.get(f"/console/{path}").status_code == 403, path
    for path in paths("POST"):
        assert web.stranger().post(f"/console/{path}", files=file).status_code == 401, path
        assert officer.submit(path, files=file).status_code == 403, path
        assert admin.submit(path, files=file, token="other").status_code == 403, path
        assert admin.submit(path, {"Sec-Fetch-Site": "cross-site"}, files=file).status_code == 403, path
        if any(part in f"/{path}" for part in FOR_ADMINS):
            assert supervisor.submit(path, files=file).status_code == 403, path
    assert {row["event"] for row in lender.audit()} == {"sign_in_link", "sign_in"}


def test_a_supervisor_adds_invites_moves_freezes_and_removes_their_own_officers(lender, web):
    wekesa, aminas_session = web.console("wekesa"), web.console("amina")

    assert "Zawadi is officer in nairobi, and may not pay" in words(wekesa.submit("staff/add", name="Zawadi"))
    code = re.search(r"/start (\w+)", words(wekesa.submit("invites/one", who="zawadi")))[1]
    assert "moved from amina to Zawadi: 6" in words(wekesa.submit("staff/transfer", name="amina", to="Zawadi"))
    assert "amina is frozen" in words(wekesa.submit("staff/freeze", name="amina"))
    assert aminas_session.get("/console/note").status_code == 401
    wekesa.submit("staff/remove", name="amina")

    with lender.app.db.transaction() as conn:
        assert accounts.redeem(conn, code, lender.clock()) == "Zawadi"
    assert (lender.app.person("8832").officer, lender.app.person("amina").standing) == ("Zawadi", "removed")
    for event in ("staff_added", "invite", "transfer", "staff_frozen", "staff_removed"):
        assert {row["actor"] for row in lender.audit(event)} == {"wekesa"}
    assert "wekesa made an invite for Zawadi" in words(web.console("admin").get("/console/requests"))


def test_nobody_reaches_past_their_rights_over_staff(lender, web):
    wekesa, admin = web.console("wekesa"), web.console("admin")
    admin.submit("staff/add", name="Otieno", role="supervisor", branch="nairobi")
    before = people.where(lender.app.db)

    attempts = [
        (wekesa, "staff/add", {"name": "X", "role": "supervisor"}),
        (wekesa, "staff/add", {"name": "X", "can_pay": "true"}),
        (wekesa, "staff/add", {"name": "X", "new_branch": "kisumu", "country": "KE"}),
        (wekesa, "staff/add", {"name": "otieno"}),
        (wekesa, "staff/transfer", {"name": "ravi", "to": "amina"}),
        (wekesa, "invites/slips", {"branch": lender.app.person("ravi").branch}),
        *((wekesa, "staff/freeze", {"name": name}) for name in ("admin", "ravi", "wekesa", "8832")),
        *((wekesa, "staff/remove", {"name": name}) for name in ("Otieno", "ravi")),
        *((wekesa, "invites/one", {"who": name}) for name in ("Otieno", "admin", "3236")),
        (admin, "staff/remove", {"name": "admin"}),
        (admin, "staff/change", {"name": "admin", "role": "officer", "branch": "nairobi"}),
    ]
    for browser, path, fields in attempts:
        assert browser.submit(path, **fields).status_code in (404, 422), (path, fields)
    assert (people.where(lender.app.db), lender.audit("invite")) == (before, [])

    admin.submit("staff/change", name="Otieno", role="officer", branch="nairobi", can_pay="true")
    assert (lender.app.person("Otieno").role, lender.app.person("Otieno").can_pay) == ("officer", True)
    slips = words(wekesa.submit("invites/slips"))
    assert slips.count("/start") == len(lender.audit("invite")) == 6 and "3236" not in slips and "Scan" not in slips


def test_a_loan_book_is_mended_tried_and_then_applied_once(lender, web):
    admin = web.console("admin")
    file = {"loans": ("../../books/loans.csv", LOANS)}

    failed = admin.finished(admin.submit("uploads/imports/loans", files=file, column="principal=Lent"))
    job = failed.url.path.rpartition("/")[2]
    assert "loans.csv" in words(failed) and "hesabu-upload" not in failed.text and "Apply it" not in failed.text
    assert admin.submit(f"imports/{job}/apply").status_code == 422
    tried = admin.finished(admin.submit(f"imports/{job}/again", dates="dmy"))
    assert in_order(words(tried), "Would load", "1 loan", "dry run") and not people.find(lender.app.db, "7001")

    for _ in range(2):
        assert in_order(words(apply(admin, tried)), "Loaded", "1 loan")
    assert lender.app.person("7001").name == "Halima Noor"
    assert [row["actor"] for row in lender.audit("upload") if not row["detail"]["dry_run"]] == ["admin"]
    assert web.console("wekesa").get(tried.url).status_code == 404


def test_a_statement_is_compared_and_then_booked_and_the_book_goes_live(lender, web):
    admin = web.console("admin")

    tried = admin.finished(admin.submit("uploads/imports/statement", files={"statement": ("march.csv", STATEMENT)}))
    assert in_order(words(tried), "lacks: 1", "In the statement but not the book", "UCB1234XYZ", "750.00")
    assert lender.booked("8832") == 0
    assert "Booked: 1." in words(apply(admin, tried))
    assert lender.booked("8832") == 750

    tried = admin.finished(admin.submit("imports/go-live"))
    assert lender.audit("went_live") == []
    assert "The book is live" in words(apply(admin, tried))


def test_an_upload_over_the_limit_or_without_a_file_is_refused(web, monkeypatch):
    monkeypatch.setattr(uploads, "LARGEST_UPLOAD", 10**6)
    admin = web.console("admin")

    assert "at most 1 MB" in words(admin.submit("uploads/policies", files={"files": ("a.md", "x" * 10**6)}), 413)
    assert "Choose a file" in words(admin.submit("uploads/imports/loans"), 422)
    assert "Rename it" in words(admin.submit("uploads/policies", files={"files": ("..", "x")}), 422)


def test_policies_are_added_answered_and_removed_within_a_branch(lender, web):
    wekesa, folder = web.console("wekesa"), lender.home / "policies"
    web.console("admin").submit("uploads/policies", files={"files": ("all.md", "# Hours\n\nWe open at nine.")})
    files = [("files", ("fees.md", "# Fees\n\nA card costs KES 50.\n" + " " * 10**5)), ("files", ("fees.exe", "x"))]

    added = words(wekesa.submit("uploads/policies", files=files), 422)
    assert in_order(added, "Added branches/nairobi/fees.md", "fees.exe was not added: only .md")
    question = "what is the policy on guarantors?"
    lender.say("8832", question)
    assert question in words(wekesa.get("/console/policies"))
    assert question not in words(web.console("deepa").get("/console/policies"))
    saved = wekesa.submit("policies/answer", question=question, text="Two guarantors sign.")
    assert "did not answer There are none" in words(saved)
    assert "Two guarantors sign." in lender.say("8832", question).replies[0]["text"]

    assert wekesa.submit("policies/remove", file="all.md").status_code == 403
    wekesa.submit("policies/remove", file="branches/nairobi/fees.md")
    assert (folder / "all.md").exists() and not (folder / "branches/nairobi/fees.md").exists()


def test_every_report_downloads_and_holds_only_the_readers_branch(lender, web):
    lender.say("ravi", "3236 saved 300")
    wekesa = web.console("wekesa")

    for name in REPORTS:
        made = wekesa.get("/console/reports/download", params={"name": name, "since": "2026-01-01", "as_of": ""})
        assert made.headers["content-disposition"] == f'attachment; filename="{name}-2026-03-11.csv"'
        assert "currency" in next(csv.reader(io.StringIO(made.content.decode("utf-8-sig")))) and "INR" not in made.text
    assert len(lender.audit("report_downloaded")) == len(REPORTS)
    elsewhere = {"name": "loans", "branch": lender.app.person("ravi").branch, "format": "xlsx"}
    assert wekesa.get("/console/reports/download", params=elsewhere).status_code == 404
    assert web.console("admin").get("/console/reports/download", params=elsewhere).content.startswith(b"PK")


def test_examples_are_reviewed_and_the_checks_are_run(lender, web, monkeypatch):
    monkeypatch.setattr(doctor, "find_spec", lambda module: None)  # or it would load the speech model
    with lender.app.db.transaction() as conn:
        for token, text in (("a", "how goes the book"), ("b", "nice weather")):
            examples.propose(conn, token, lender.app.person("amina"), text, lender.clock())
    admin, wekesa = web.console("admin"), web.console("wekesa")

    assert "one of these labels" in words(admin.submit("examples/1", choice="accept"), 422)
    admin.submit("examples/2", choice="reject")
    assert "been accepted yet" in words(admin.finished(admin.submit("examples/train")))
    page = words(admin.submit("examples/1", choice="accept", label="none"))
    assert in_order(page, "Nothing waits for review", "Accepted", "how goes the book") and "weather" not in page

    assert in_order(words(admin.finished(admin.submit("checks"))), "Findings", "book", "OK", "model", "model.name")
    assert "model.name" not in words(wekesa.finished(wekesa.submit("checks")))
