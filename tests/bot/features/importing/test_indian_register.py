HEADINGS = (
    "Member ID,Member Name,Branch,JLG Name,Field Officer,Loan A/c No.,Loan Amt (Rs.),ROI (%),Int. Type,No. of EMI,"
    "Repayment Frequency,Disb. Date,Total Collected,EMI Amt"
)


def register(admin, *emis):
    """The exact instalment is 1,891.19, and four have fallen due."""
    rows = (
        f"SM{n},Sunita Devi,Varanasi,Durga,Ravi Kumar,L/26/{n},20000,24,Reducing,12,Monthly,15.01.2026,7564,{emi}"
        for n, emi in enumerate(emis)
    )
    return admin.run("import", admin.file(HEADINGS, *rows), "--country", "IN")


def test_the_schedule_has_the_instalment_that_the_borrower_was_told(admin):
    said = register(admin, 1891, 1890, 1900, "1891.19", 2067)
    assert [admin.loan(f"SM{n}").instalments[0].total for n in range(5)] == [189100, 189000, 190000, 189119, 189119]
    assert "1 difference between" in said
    assert "(SM4) has INR 2,067 as the instalment in the sheet and INR 1,891.19 in the book" in said
    assert "SM0" not in admin.run("report", "late-loans")


def test_loans_that_are_late_only_by_paise_are_counted(admin):
    assert "late only by cents or paise: 1, the first in row 3" in register(admin, 1891, "")


def test_commands_know_the_lenders_own_names_and_numbers(admin):
    register(admin, 1891, 1891)
    assert "Sunita Devi (SM1), loan 2" in admin.run("loan", "show", "L/26/1")
    assert 'Give the whole name: "Ravi Kumar"' in admin.refusal("staff", "remove", "ravi")


def test_a_register_with_a_tenure_and_no_method(admin):
    headings = "सदस्य संख्या,सदस्य का नाम,शाखा,FO Name,ऋण राशि,ब्याज दर,Tenure (Months),Frequency,वितरण तिथि"
    lengths = ("24,Monthly", "12,Weekly", "50 weeks,Fortnightly")
    rows = (f"C{n},सीता देवी,Kashi,Amit,20000,24,{one},15.01.2026" for n, one in enumerate(lengths))
    command = ("import", admin.file(headings, *rows), "--country", "IN")
    assert "--fill interest_method=declining" in admin.refusal(*command)
    _, fault = admin.refusal(*command, "--fill", "interest_method=simple").splitlines()
    assert '"simple" is not one of' in fault
    assert fault.endswith("The same in rows 3, 4.")
    said = admin.run(*command, "--fill", "interest_method=reducing", "--fill", "frequency=daily")
    assert "Read 12 months as 52 weekly instalments." in said
    assert [admin.loan(f"C{n}").terms.instalments for n in range(3)] == [24, 52, 25]


def test_principals_that_differ_only_by_rounding_are_counted_and_not_listed(admin):
    terms = "Sunita Devi,Varanasi,Durga,Ravi,,20000,24,Reducing,12,Monthly,15.01.2026,7564,1891"
    said = admin.run("import", admin.file(f"{HEADINGS},POS", f"A,{terms},13855", f"B,{terms},13860"), "--country", "IN")
    assert "only by rounding: 1, by INR 0." in said
    assert "1 difference between the sheet and the book:\nRow 3: Sunita Devi (B) has INR 13,860 principal" in said
