import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.resources import files
from pathlib import Path

import pytest

from config.settings.policy import PolicySettings
from graphs.policy.clauses import usual_clauses
from graphs.policy.embeddings import embeddings_for
from graphs.policy.index import PolicyIndex
from graphs.policy.passages import Asker
from graphs.policy.words import lexicon

DEMO = Path(str(files("config"))) / "demo" / "policies"
BORROWER, OFFICER, ADMIN = Asker(False, "nairobi"), Asker(True, "nairobi"), Asker(True, None)
FEES = "# Late fees\nThe late fee is 5%.\n"
CASH = "# Cash\nThe safe code is kept by the supervisor.\n"


@pytest.fixture(scope="module")
def demo():
    return PolicyIndex(DEMO)


def put(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("question", "section"),
    [
        ("can my wife sign for me", "Guarantors"),
        ("how many guarnators", "Guarantors"),
        ("is she allowed to prepay without any charges?", "Early settlement"),
        ("mteja akifariki mkopo unakuwaje", "Credit life insurance"),
        ("nataka kulalamika", "Complaints"),
        ("byaaj kitna lagega", "Interest"),
        ("लेट फीस का नियम क्या है?", "Late fees"),
        ('grace" OR * NEAR(period) ^:', "Grace period"),
    ],
)
def test_a_question_finds_its_passage_in_other_words(demo, question, section):
    assert demo.search(question, BORROWER).answer.section == section


@pytest.mark.parametrize(
    "question", ["do you offer savings accounts", "can I get an ATM card", "what is it?", "", "🙏"]
)
def test_what_the_documents_do_not_say_is_declined(demo, question):
    assert demo.search(question, BORROWER).answer is None


def test_a_usual_clause_finds_a_passage_that_has_no_word_of_the_question(tmp_path):
    put(tmp_path, "rules.md", f"{FEES}# Warranty\nDefective goods are replaced by the supplier.")
    assert PolicyIndex(tmp_path).search("my lamp stopped working, who fixes it?", BORROWER).answer.section == "Warranty"


def test_a_usual_clause_is_never_an_answer_itself(tmp_path):
    put(tmp_path, "rules.md", FEES)
    assert PolicyIndex(tmp_path).search("what time do you open?", BORROWER).answer is None


def test_every_usual_clause_has_a_heading_a_rule_and_questions():
    assert [each for each in usual_clauses() if not (each.heading and each.rule and each.asked.endswith("?"))] == []


@pytest.mark.parametrize(("word", "other"), [("housing", "house"), ("timing", "time"), ("hospitality", "hospital")])
def test_words_that_only_look_alike_share_no_meaning(word, other):
    assert not lexicon().terms(word)[0].meanings & lexicon().terms(other)[0].meanings


def test_a_swahili_or_hindi_word_is_known_inside_an_english_sentence():
    terms = lexicon().terms("please tell me what the riba will be on my next kist")
    assert {"interest", "instalment"} <= {name for term in terms for name in term.meanings}


def test_the_folder_is_followed_and_a_bad_file_spoils_nothing(tmp_path):
    policy_index = PolicyIndex(tmp_path / "policies")
    assert policy_index.search("late fee", BORROWER).answer is None
    for name, text in {"fees.md": FEES, "broken.pdf": "x", "~$fees.docx": "x", ".git/config": "x"}.items():
        put(tmp_path / "policies", name, text)
    old = policy_index.search("late fee", BORROWER).answer
    assert old.text == "The late fee is 5%."
    assert {entry.file.name: bool(entry.fault) for entry in policy_index.entries()} == {
        "broken.pdf": True,
        "fees.md": False,
    }
    put(tmp_path / "policies", "fees.md", FEES.replace("5%", "12%"))
    assert policy_index.search("late fee", BORROWER).answer.text == "The late fee is 12%."
    assert old.id not in [passage.id for passage in policy_index.passages(BORROWER)]
    (tmp_path / "policies" / "fees.md").unlink()
    assert policy_index.search("late fee", BORROWER).answer is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("staff/cash.md", CASH),
        ("Staff Only/old/cash.md", CASH),
        ("branches/Nairobi/staff/cash.md", CASH),
        ("cash_internal.md", CASH),
        ("cash.md", f"---\naudience: staff\n---\n{CASH}"),
        ("cash.md", f"# Manual\n**STAFF ONLY**\n\nRead this.\n#{CASH}"),
        ("cash.md", f"# Manual (internal)\n#{CASH}"),
        ("cash.md", "Made-up Credit Ltd.\n\n" * 5 + f"# Manual (internal)\n#{CASH}"),
        ("cash.md", f"{FEES * 3}# At the branch (staff only)\n#{CASH}"),
        ("cash.md", f"{FEES * 3}# At the branch\nFor staff only.\n#{CASH}"),
    ],
)
def test_a_borrower_never_gets_what_is_for_staff(tmp_path, name, text):
    put(tmp_path, name, text)
    policy_index = PolicyIndex(tmp_path)
    secret = policy_index.search("who keeps the safe code", OFFICER).answer
    assert secret.section == "Cash"
    assert secret not in policy_index.passages(BORROWER)
    assert policy_index.search("who keeps the safe code", BORROWER).score == 0


def test_the_words_staff_only_in_a_sentence_hide_nothing(tmp_path):
    put(tmp_path, "rules.md", "# Cash\nHand cash to our staff only.\n")
    assert len(PolicyIndex(tmp_path).passages(BORROWER)) == 1


def test_a_branchs_own_rule_comes_first_there_and_is_unseen_elsewhere(tmp_path):
    put(tmp_path, "a.md", FEES)
    put(tmp_path, "branches/Pune/z.md", "# Late fees\nHere it is 2%, and it is taken with the next instalment.")
    policy_index = PolicyIndex(tmp_path)
    assert "2%" in policy_index.search("late fee", Asker(False, "pune")).answer.text
    assert [each.text for each in policy_index.passages(OFFICER)] == ["The late fee is 5%."]
    assert len(policy_index.passages(ADMIN)) == 2


class Endpoint(BaseHTTPRequestHandler):
    """Knows that a hold-up and a safe go together, and like some real models finds everything else rather alike."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        vectors = [[2, "safe" in text or "heist" in text, "fee" in text, "parking" in text] for text in texts]
        rows = [{"index": index, "embedding": list(map(float, vector))} for index, vector in enumerate(vectors)]
        self.send_response(200 if (self.path, self.headers["Authorization"]) == ("/v1/embeddings", "Bearer k") else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"data": rows[::-1]}).encode())


def test_an_endpoint_finds_what_keywords_cannot_and_its_failure_costs_no_answer(tmp_path):
    put(tmp_path, "rules.md", FEES + CASH)
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        working, refused = (
            PolicyIndex(tmp_path, embeddings_for(PolicySettings(embeddings_url=url, embeddings_api_key=key)))
            for key in "kx"
        )
        assert working.search("heist", OFFICER).answer.section == "Cash"
        assert working.search("parking", OFFICER).answer is None
        found = refused.search("late fee", OFFICER)
        server.shutdown()
    assert (found.answer.section, found.method) == ("Late fees", "keywords")


def test_the_local_model_finds_what_keywords_cannot(tmp_path):
    pytest.importorskip("fastembed", reason="needs the embeddings extra")
    put(tmp_path, "rules.md", f"{FEES}# Pets\nDogs and cats are welcome.")
    question = "may puppies or kittens come in?"
    assert PolicyIndex(tmp_path).search(question, BORROWER).answer is None
    assert PolicyIndex(tmp_path, embeddings_for(PolicySettings())).search(question, BORROWER).answer.section == "Pets"
