import pytest

from bot import doctor
from tests.lender import hesabu
from tests.servers.media_models import as_openai, media_models


@pytest.fixture
def findings(lender, monkeypatch):
    """With no extra installed, so that no model is fetched."""
    monkeypatch.setattr(doctor, "find_spec", lambda module: None)
    return lambda: {found.part: f"{found.verdict} {found.text}" for found in doctor.examine(lender.app)}


def test_what_is_not_set_up_is_no_fault_and_says_how_to_get_it(findings):
    found = findings()
    assert not [line for line in found.values() if line.startswith("FIX")]
    assert found["book"].startswith("ok")
    assert ".[voice]" in found["voice"]
    assert ".[ocr]" in found["ocr"]


def test_each_refused_key_is_named_and_never_shown(lender, findings):
    with media_models() as service:
        service.status, service.answer = 401, {"error": {"message": "wrong key s3cret"}}
        lender.restart(
            model={"name": "reader", "base_url": service.url, "api_key": "s3cret"},
            media={"speech_url": service.url, "speech_key": "s3cret", "vision_model": "eye"},
            telegram={"token": "1:s3cret", "api_url": service.url},
        )
        found = findings()
    for part, setting in {
        "model": "api_key",
        "voice": "speech_key",
        "vision": "vision_key",
        "telegram": "token",
    }.items():
        assert found[part].startswith("FIX")
        assert setting in found[part].lower()
    assert "s3cret" not in str(found)


def test_a_policy_that_cannot_be_read_is_a_fault(lender, findings):
    (lender.home / "policies").mkdir(exist_ok=True)
    (lender.home / "policies" / "rules.pdf").write_bytes(b"not a PDF")
    assert findings()["policies"].startswith("FIX rules.pdf")


def test_the_command_goes_on_past_a_fault_and_then_fails(home):
    with media_models() as service:
        service.status = 500
        run = hesabu(home, "doctor", HESABU_MEDIA__SPEECH_URL=service.url)
    assert run.returncode == 1
    assert "FIX   voice" in run.stdout
    assert "vision" in run.stdout
    assert run.stderr == "1 to fix: see the lines marked FIX.\n"


def test_a_misspelt_branch_among_the_gateways_is_named(lender, findings):
    lender.restart(payments={"branch_gateways": {"nairobbi": "sandbox", "Pune": "sandbox"}})
    assert findings()["gateway"] == "FIX payments.branch_gateways names no branch of the book: nairobbi."


def test_each_model_gets_a_real_call_and_a_refusal_is_given_in_the_services_words(lender, findings):
    with media_models() as service:
        service.refusal, service.answer = as_openai, {"text": "", "choices": [{"message": {"content": "NO WRITING"}}]}
        lender.restart(
            model={"name": "reader", "base_url": service.url}, media={"speech_url": service.url, "vision_model": "eye"}
        )
        found = findings()
        assert (found["voice"][:17], found["vision"][:2]) == ("ok gpt-transcribe", "ok")
        assert [path for path, _, _ in service.calls].count("/v1/chat/completions") == 2
        assert not [body for _, _, body in service.calls if b"temperature" in body or b"_tokens" in body]

        lender.restart(model={"temperature": 0}, media={"speech_model": "whisper-1"})
        found = findings()
    assert "'temperature' does not support 0" in found["model"]
    assert "`whisper-1` does not exist" in found["voice"]


def test_a_speech_service_that_knows_only_whisper_needs_no_model_named(lender, findings):
    with media_models() as service:
        service.refusal, service.answer = lambda body: None if b"whisper-1" in body else (404, {}), {"text": ""}
        lender.restart(media={"speech_url": service.url})
        assert findings()["voice"].startswith("ok whisper-1")


def test_a_short_callback_secret_is_a_fault_even_where_nobody_pays_through_mpesa(lender, findings):
    lender.restart(daraja={"callback_secret": "short"})
    assert findings()["daraja"].startswith("FIX daraja.callback_secret")
