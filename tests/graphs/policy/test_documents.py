import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from config.errors import UserError
from graphs.policy import documents
from graphs.policy.documents import read_document
from graphs.policy.documents.outline import LONGEST_PASSAGE_CHARS, without_number

FEES = "A borrower’s late instalment costs KES 150 for each week that it stays unpaid."
SURETY = "Every loan needs two guarantors."
WRAPPED = FEES.replace(" stays", "\nstays")
EXPECTED = [("late fees", FEES), ("guarantors", SURETY)]


def read(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    found = read_document(path).sections
    return [(without_number(each.headings[-1]).lower() if each.headings else "", each.text) for each in found]


def pdf(path, *pages, password=None):
    """A page is a list of (text, size, bold)."""
    writer = PdfWriter()

    def names(**entries):
        return DictionaryObject(
            {NameObject(f"/{key}"): NameObject(to) if isinstance(to, str) else to for key, to in entries.items()}
        )

    def font(name):
        return names(Type="/Font", Subtype="/Type1", BaseFont=name, Encoding="/WinAnsiEncoding")

    for lines in pages:
        page, stream = writer.add_blank_page(595, 842), DecodedStreamObject()
        page[NameObject("/Resources")] = names(Font=names(F0=font("/Helvetica"), F1=font("/Helvetica-Bold")))
        shown = [
            f"BT /F{int(bold)} {size} Tf 50 {800 - 15 * row} Td ({text}) Tj ET"
            for row, (text, size, bold) in enumerate(lines)
        ]
        stream.set_data("\n".join(shown).encode("cp1252"))
        page.replace_contents(stream)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(path)
    return path


@pytest.mark.parametrize("suffix", [".md", ".txt"])
@pytest.mark.parametrize(
    "text",
    [
        f"# Rules\n\n## Late fees\n\n{WRAPPED}\n\n## Guarantors\n{SURETY}",
        f"Rules\n=====\n\nLate fees\n---------\n{WRAPPED}\n\nGuarantors\n----------\n{SURETY}",
        f"RULES\n\nLATE FEES\n{WRAPPED}\nGUARANTORS\n{SURETY}",
        f"Rules\n\n1. Late fees\n{WRAPPED}\n\n2. Guarantors\n{SURETY}",
        f"Section 1: Late fees\n\n    {FEES}\n\nSection 2: Guarantors\n\n    {SURETY}",
        f"Late fees:\n{WRAPPED}\n\nGuarantors:\n{SURETY}",
        f"Late fees\n\n{FEES}\n\nGuarantors\n\n{SURETY}",
        f"1. Late fees. {WRAPPED}\n2. Guarantors. {SURETY}",
        f"Late fees: {FEES}\nGuarantors: {SURETY}",
        f"# Rules\n\n**Late fees**\n{FEES}\n\n**Guarantors:** {SURETY}",
        f"---\ntitle: Rules\n---\n## Late fees\n<!-- check -->\n{FEES}\n##Guarantors\n{SURETY} ~~Or one.~~",
    ],
)
def test_headings_are_found_however_they_were_typed(tmp_path, suffix, text):
    assert read(tmp_path / f"rules{suffix}", text) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    text = f"# Late fees\n{FEES}\n# Guarantors\n{SURETY}\n".replace("\n", newline)
    assert read(tmp_path / "RULES.MD", text.encode(encoding)) == EXPECTED


def test_no_line_of_a_list_is_lost_to_a_heading(tmp_path):
    text = "DOCUMENTS\n1. Identity card\n2. Two photographs\n3. Utility bill\n\nFEES\nForm: KES 100\nNo other fee"
    assert read(tmp_path / "rules.txt", text) == [
        ("documents", "1. Identity card\n2. Two photographs\n3. Utility bill"),
        ("fees", "Form: KES 100\nNo other fee"),
    ]


def test_with_no_headings_each_clause_is_a_passage(tmp_path):
    clauses = [f"1. {FEES}", f"2. {SURETY}", "3. An applicant has to bring these:\n- a photograph", f"4. {SURETY}"]
    assert [text for _, text in read(tmp_path / "rules.txt", "\n".join(clauses))] == clauses


def test_a_wide_tables_cells_are_named(tmp_path):
    text = "# Fees\n\n| Loan | Fee | Grace |\n|--|--|--|\n| Crop | 2% | 7 days |"
    assert read(tmp_path / "rules.md", text) == [("fees", "Loan: Crop; Fee: 2%; Grace: 7 days")]


def test_a_long_section_is_cut_between_sentences(tmp_path):
    parts = [text for _, text in read(tmp_path / "rules.md", "# Fees\n" + f"{FEES} " * 40)]
    assert len(parts) == 3
    assert all(len(part) <= LONGEST_PASSAGE_CHARS and part.endswith("unpaid.") for part in parts)
    assert " ".join(parts) == " ".join([FEES] * 40)


@pytest.mark.parametrize("marked_by", ["style", "bold", "nothing"])
def test_word_documents(tmp_path, marked_by):
    document = docx.Document()
    for heading, text in [("Late fees", FEES), ("Guarantors", SURETY)]:
        paragraph = document.add_paragraph(style="Heading 2" if marked_by == "style" else None)
        paragraph.add_run(heading).bold = marked_by == "bold"
        document.add_paragraph(text)
    document.save(tmp_path / "rules.docx")
    assert read(tmp_path / "rules.docx") == EXPECTED


def test_a_label_in_a_table_of_the_first_pages_header_keeps_a_document_for_staff(tmp_path):
    document = docx.Document()
    document.sections[0].first_page_header.add_table(1, 2, 100).cell(0, 1).text = "Staff only"
    document.add_paragraph("The safe is opened at nine.")
    document.save(tmp_path / "rules.docx")
    assert read_document(tmp_path / "rules.docx").says_staff_only


def test_word_tracked_changes_tables_and_headers(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Internal use only"
    document.add_heading("Fees")
    paragraph = document.add_paragraph("The fee is ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>3%</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>2%</w:t></w:r></w:ins>"))
    paragraph.add_run(" or less").font.strike = True
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Statement", "Free"
    document.save(tmp_path / "rules.docx")
    assert read(tmp_path / "rules.docx") == [("fees", "The fee is 2%\nStatement: Free")]
    assert read_document(tmp_path / "rules.docx").says_staff_only


@pytest.mark.parametrize(("size", "bold"), [(14, False), (11, True), (11, False)])
def test_a_pdf_sentence_runs_across_a_footer_and_a_header(tmp_path, size, bold):
    start, end = WRAPPED.split("\n")
    header = ("Made-up Credit Ltd", 9, False)
    first = [header, ("Late fees", size, bold), (start, 11, False), ("Page 1 of 2", 9, False)]
    second = [header, (end, 11, False), ("Guarantors", size, bold), (SURETY, 11, False), ("Page 2 of 2", 9, False)]
    assert read(pdf(tmp_path / "rules.pdf", first, second)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", b"%PDF-1.4 cut short", "damaged"),
        ("a.docx", b"plain words", "not really a .docx"),
        ("a.doc", b"old", "only .md, .txt, .pdf and .docx"),
        ("a.txt", bytes(range(256)), "not text"),
        ("a.md", b" \n", "no text"),
        ("a.md", None, "no such file"),
    ],
)
def test_an_unreadable_file_gives_its_reason(tmp_path, name, content, reason):
    with pytest.raises(UserError, match=reason):
        read(tmp_path / name, content)


def test_a_scan_a_password_and_too_large_a_file_are_named(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="scan"):
        read(pdf(tmp_path / "a.pdf", []))
    with pytest.raises(UserError, match="needs a password"):
        read(pdf(tmp_path / "b.pdf", [(FEES, 11, False)], password="secret"))
    monkeypatch.setattr(documents, "LARGEST_FILE_BYTES", 10)
    with pytest.raises(UserError, match="larger than"):
        read(tmp_path / "c.md", FEES)
