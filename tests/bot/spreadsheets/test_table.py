import io
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from bot.spreadsheets import Column, Conventions, cells, limits, read_table, writing
from config.errors import UserError

COLUMNS = [
    Column("id", cells.code, "member no"),
    Column("name", cells.text),
    Column("amount", cells.money),
    Column("day", cells.day, required=False),
]
CLEAN = "id,name,amount,day\n7,Zoé Njeri,1200.50,2026-02-03\n8,Tom,45000,2026-01-19\n"
EXPECTED = [("7", "Zoé Njeri", Decimal("1200.50"), date(2026, 2, 3)), ("8", "Tom", 45000, date(2026, 1, 19))]


@pytest.fixture
def read(tmp_path):
    def read(content, **conventions):
        path = tmp_path / "sheet"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        rows = read_table(path, COLUMNS, Conventions(**conventions)).rows
        return [(row["id"], row["name"], row["amount"].value, row["day"]) for row in rows]

    return read


def sums(*written):
    return "id;name;amount\n" + "".join(f"1;A;{one}\n" for one in written)


def days(*written):
    return "id;name;amount;day\n" + "".join(f"1;A;5;{one}\n" for one in written)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in [["Loans, March"], [], ["id", "name", "amount", "day"], *rows]:
        book.active.append(row)
    return book


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_every_encoding_gives_the_same_names(read, encoding):
    assert read(CLEAN.encode(encoding)) == EXPECTED


def test_one_accent_in_a_windows_file_is_kept(read):
    assert read(CLEAN.replace("Zoé Njeri", "Anna Müller").encode("cp1252"))[0][1] == "Anna Müller"


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_an_encoding_that_few_accents_cannot_show_can_be_named(read, encoding):
    assert read(CLEAN.encode(encoding), encoding=encoding) == EXPECTED


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        '"Loan book, March",,,\n,,,\n' + CLEAN.replace("\n8", "\n\nid,name,amount,day\n8") + "Total,,46200.50,\n",
        CLEAN + "Prepared by the accountant\n",
        CLEAN.replace("id,name,amount", "Member Number, NAME ,Amount (KES)"),
        CLEAN.replace("7,", '="7",').replace("8,", "8.0,"),
        CLEAN.encode().decode("cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, saved):
    assert read(saved) == EXPECTED


@pytest.mark.parametrize(
    "written",
    [
        "KES 145,000",
        "Ksh.145000/=",
        "₹1,45,000.00",
        "Rs. 1,45,000/-",
        "145.000,00",
        "145\xa0000",
        "१४५०००",
        "1.45000E+5",
    ],
)
def test_a_sum_in_any_dress(read, written):
    assert read(sums(written))[0][2] == 145000


@pytest.mark.parametrize(
    "written",
    ["13/02/2026", "2/13/2026", "13.02.26", "13-Feb-26", "Friday, February 13th, 2026", "13 Februari 2026", "20260213",
     "46066", "2026/02/13 4:05 PM", "2026-02-12T21:00:00Z", "2026-02-13T00:00:00+05:30"],
)  # fmt: skip
def test_a_date_in_any_dress(read, written):
    assert read(days(written))[0][3] == date(2026, 2, 13)


def test_other_rows_or_an_option_settle_what_is_ambiguous(read):
    assert read(days("03/04/2026", "13/04/2026"))[0][3] == date(2026, 4, 3)
    assert read(days("03/04/2026", "04/13/2026"))[0][3] == date(2026, 3, 4)
    assert read(days("03/04/2026"), dates="mdy")[0][3] == date(2026, 3, 4)
    assert read(days("03/03/2026"))[0][3] == date(2026, 3, 3)
    assert read(sums("45.000", "1.200,50"))[0][2] == 45000
    assert read(sums("45.000"), decimal="comma")[0][2] == 45000


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (days("2026-01-01", "03/04/2026"), r'Row 3, column "day".*2026-04-03 \(--dates dmy\).*--dates mdy'),
        (days("13/04/2026", "04/13/2026"), "Row 2.*Write them all like 2026-02-11"),
        (days("26/02/11"), "--dates ymd"),
        (days("30/02/2026"), "not a date"),
        (days("Feb 2026"), "not a date"),
        (sums("45.000"), "--decimal comma"),
        (sums("45,000", "45,00"), "Row 2.*--decimal point"),
        (sums("1,200.50", "45,00"), "Row 3.*Write them all like 1200.50"),
        (sums("4.5E+04"), "digits may be lost"),
        (sums("$45"), "not a sum"),
        (sums("#REF!"), "formula"),
        ("id,name,amount\n7,A,45,000\n", "Row 2: it has more cells"),
        ('id,name,amount\n7,"A,45\n8,B,46\n', "quotation mark"),
        ("id,name,amount\n7,A,45\n8\n", 'Row 3, column "name": it is blank'),
        ("id,name,Amount ('000)\n7,A,45\n", "no column for amount"),
        ("ID,name,amount,Member No,Id\n7,A,45,8,9\n", "could each be id"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0", "damaged"),
        (b"%PDF-1.7", "is a PDF"),
        ("id,name,amount,amount\n7,A,45,46\n", 'choose: --column amount="#3" or --column amount="#4"'),
        ("", "empty"),
    ],
)
def test_nothing_is_guessed(read, saved, message):
    with pytest.raises(UserError, match=message):
        read(saved)


def test_a_heading_can_be_named(read):
    assert read(CLEAN.replace("amount", "Pesa"), headings={"amount": "pesa"}) == EXPECTED
    assert read("id,name,amount,amount\n7,A,45,46\n", headings={"amount": "#4"})[0][2] == 46
    assert read(CLEAN, headings={"day": ""})[0][3] is None
    with pytest.raises(UserError, match='has no heading "pesa"'):
        read(CLEAN, headings={"amount": "pesa"})


@pytest.mark.parametrize(
    "limit", ["MOST_BYTES", "MOST_ROWS", "MOST_LINES", "MOST_COLUMNS", "MOST_CELLS", "MOST_ROW_CHARACTERS"]
)
def test_a_file_has_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(UserError, match="Split it"):
        read(CLEAN)


def test_a_workbook_reads_as_it_is_shown(read):
    book = workbook([42, 0.185, 0.1 + 0.2, datetime.fromisoformat("2026-02-03T09:30")])
    book.active["A4"].number_format = "0000"
    book.active["B4"].number_format = "0.0%"
    assert read(book) == [("0042", "18.5%", Decimal("0.3"), date(2026, 2, 3))]


def test_an_old_workbook_reads_as_it_is_shown_too(read):
    old = (Path(__file__).parent / "old.xls").read_bytes()
    assert read(old, sheet="shown") == [("0042", "120%", Decimal("0.3"), date(2026, 2, 3))]
    with pytest.raises(UserError, match=r'Row 2, column "day": "#REF!" is a formula'):
        read(old, sheet="broken")


@pytest.mark.parametrize(
    "saved",
    [
        "<html><table><tr><td colspan=4>Loans</td><tr><th>id<th>name<th>amount<th>day<tr><td>7</td>"
        "<td><b>Zo&eacute;</b><br>Njeri</td><td>1,200.50</td><td>3 Feb 2026</td></tr></table></html>",
        '<?xml version="1.0"?><Workbook><Table><Row><Cell ss:Index="2"><Data>id</Data></Cell><Cell>name</Cell>'
        "<Cell>amount</Cell><Cell>day</Cell></Row><Row><Cell/><Cell>7</Cell><Cell>Zoé Njeri</Cell><Cell>1200.5</Cell>"
        "<Cell>2026-02-03T00:00:00.000</Cell></Row></Table></Workbook>",
    ],
)
def test_a_web_page_that_is_called_a_workbook(read, saved):
    assert read(saved) == EXPECTED[:1]


def test_one_endless_row_of_a_workbook_is_refused_before_it_is_parsed(read):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<row>" + "<c/>" * 600_000)
    with pytest.raises(UserError, match="in one row"):
        read(saved.getvalue())


def test_a_formula_without_its_result_is_not_a_blank(read):
    with pytest.raises(UserError, match=r'Row 4, column "day".*formula'):
        read(workbook([7, "A", 5, "=TODAY()"]))


def test_dates_that_a_spreadsheet_half_converted_are_questioned(read):
    book = workbook([7, "A", 5, date(2026, 3, 4)], [8, "B", 5, "13/04/2026"])
    with pytest.raises(UserError, match=r"Row 4.*swapped"):
        read(book)
    assert read(book, dates="dmy")[0][3] == date(2026, 3, 4)


def test_of_two_sheets_one_must_be_chosen(read):
    book = workbook([7, "A", 5])
    book.copy_worksheet(book.active).append([8, "B", 6])
    with pytest.raises(UserError, match="--sheet"):
        read(book)
    assert len(read(book, sheet="sheet copy")) == 2


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_what_is_written_reads_back(read, tmp_path, name):
    rows = [("007", "=1+1 <&>", Decimal("-12.50"), date(2026, 2, 3)), ("8", "आशा", Decimal(5), None)]
    writing.save(tmp_path / name, ["id", "name", "amount", "day"], rows)
    assert read((tmp_path / name).read_bytes()) == rows
