"""How many synthetic voice notes, QR photos, receipts and logs the real decoders and the real reader get right.

    python -m benchmarks.media [voice] [codes] [receipts] [logs] [--model NAME] [--no-names]

Voice needs `pip install piper-tts`. The baseline for codes is one plain pass of zxing-cpp.
"""

import argparse
import io
import itertools
import random
import statistics
import textwrap
import time
from datetime import date
from decimal import Decimal

import zxingcpp
from PIL import Image

from bot.media.decoder import Decoder
from bot.media.refusal import Unreadable
from config.countries import COUNTRIES
from config.settings.core import ModelSettings
from config.settings.media import MediaSettings
from graphs.reading import ParseContext, Roster, preparse, read
from graphs.reading.entities import qr, receipts
from tests.bot.media import samples

KENYA, INDIA = COUNTRIES["KE"], COUNTRIES["IN"]
PEOPLE = {
    "7712": "Grace Njeri",
    "6059": "Peter Ouma",
    "5128": "Lata More",
    "3348": "David Kiptoo",
    "9461": "Ruth Akinyi",
}
OTHERS = itertools.product(("Mary", "John", "Faith", "Asha", "Moses"), ("Wanjiku", "Otieno", "Patil", "Mutua"))
BRANCH = sorted([*PEOPLE.values(), *map(" ".join, OTHERS)])
VOICES = ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium")
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
SUMS = {
    "eight hundred": 800,
    "one thousand two hundred and fifty": 1250,
    "two thousand": 2000,
    "four thousand five hundred": 4500,
    "twelve thousand": 12000,
    "six hundred and thirty": 630,
}
SENTENCES = (
    "Borrower {id} paid {sum} shillings today.",
    "{name} paid {sum} shillings.",
    "I received {sum} from {name} yesterday.",
    "Collected {sum} shillings from borrower {id}.",
    "{name} paid three thousand. No, sorry, {sum}.",
    "I went to the market this morning and met the group. {name} gave me {sum} for the loan.",
)


def repayments(text):
    """The borrower and sum of each repayment that the reader finds whole."""
    drafts = read(preparse(text, ParseContext(date(2026, 2, 4), KENYA, Roster(PEOPLE.items())))).drafts
    whole = [draft for draft in drafts if draft.type == "record_repayment" and not draft.doubts]
    return [(draft.borrower, draft.amount) for draft in whole if draft.borrower and draft.amount]


def voice(chance):
    import numpy as np
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    noise = np.random.default_rng(1)
    for name in VOICES:
        hf_hub_download("rhasspy/piper-voices", f"{name}.onnx.json")
        speaker = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx"))
        for sentence, hiss in itertools.product(SENTENCES, (0, 0.01, 0.03)):
            number, words = chance.choice(list(PEOPLE)), chance.choice(list(SUMS))
            said = sentence.format(id=" ".join(DIGITS[int(digit)] for digit in number), name=PEOPLE[number], sum=words)
            sound = np.concatenate([chunk.audio_float_array for chunk in speaker.synthesize(said)])
            note = samples.recording(sound + noise.normal(0, hiss, len(sound)), speaker.config.sample_rate)
            yield note, KENYA, repayments, [(number, SUMS[words])]


def codes(chance):
    for tilt, blur, quality, skew in itertools.product((0, 17, 45), (0, 4, 6), (10, 60), (0, 0.12)):
        link = f"upi://pay?pa=shop{chance.randrange(999)}@examplebank&pn=Corner%20Shop&am={chance.randrange(9999)}"
        photo = samples.photographed(samples.poster(link), tilt, blur, quality, skew)
        yield photo, INDIA, lambda text: qr.find(text) and qr.find(text).payload, link


def screenshots(chance):
    for number in range(20):
        amount = chance.randrange(50, 20_000, 10)
        code, utr = (
            "UB4" + "".join(chance.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", k=7)),
            str(chance.randrange(10**11, 10**12)),
        )
        mpesa = (
            f"{code} Confirmed. Ksh{amount:,}.00 sent to TUMAINI LOANS for account 7712 on 4/2/26 at 9:05 AM "
            "New M-PESA balance is Ksh310.40. Transaction cost, Ksh15.00."
        )
        bank = f"Rs.{amount}.00 debited from A/c XX4410 on 04-02-26 to tumaini@okaxis. UPI Ref {utr}. Avl Bal Rs.804.10"
        gpay = ["To Tumaini Loans", f"₹{amount:,}", "Completed", "4 Feb 2026, 10:21 am", "UPI transaction ID", utr]
        phonepe = ["Transaction Successful", "04 Feb 2026", "Paid to", "Tumaini Loans", f"₹{amount:,}", f"UTR: {utr}"]
        lines, country, reference = [
            (["MPESA", *textwrap.wrap(mpesa, 38), "Text message"], KENYA, code),
            (["AX-BANK", *textwrap.wrap(bank, 38), "Sender can't accept replies"], INDIA, utr),
            (gpay, INDIA, utr),
            (phonepe, INDIA, utr),
        ][number % 4]
        photo = samples.photographed(samples.screen(lines, dark=number % 3 == 0), chance.uniform(-3, 3), 0.6)
        yield photo, country, receipt_facts, [(Decimal(amount), reference, date(2026, 2, 4))]


def receipt_facts(text):
    return [(receipt.amount, receipt.reference, receipt.date) for receipt in receipts.find_all(text, KENYA)]


def logs(chance):
    for number in range(12):
        paid = [(person, chance.randrange(100, 6000, 50)) for person in chance.sample(list(PEOPLE), 5)]
        rows = [["No.", "ID", "Name", "Due", "Paid", "Balance"]]
        rows += [[str(row), who, PEOPLE[who], "1,500", f"{sum:,}", "9,000"] for row, (who, sum) in enumerate(paid, 1)]
        page = samples.table("Collection sheet 04/02/2026", rows)
        if number % 3 == 0:
            page = samples.screen([f"{who} {PEOPLE[who]} {sum}" for who, sum in paid]).crop((0, 60, 760, 410))
        yield (
            samples.photographed(page, chance.uniform(-12, 12), 0.8, skew=chance.uniform(0, 0.04)),
            KENYA,
            repayments,
            paid,
        )


def measure(name, cases, decoder, names):
    right, wrong, seconds = 0, 0, []
    for data, country, understand, expected in cases:
        started = time.perf_counter()
        try:
            text = decoder.decode(data, "file", "", country, names).text
        except Unreadable as refusal:
            text = f"({refusal.reason})"
        seconds.append(time.perf_counter() - started)
        found = understand(text)
        if found == expected:
            right += 1
            continue
        wrong += bool(found) and any(item not in expected for item in found)
        print(f"  {text!r} gave {found}, not {expected}")
    print(f"{name}: {right} of {len(seconds)} right, {wrong} misread, median {statistics.median(seconds):.2f} s")


def main():
    sets = {"voice": voice, "codes": codes, "receipts": screenshots, "logs": logs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(sets))
    parser.add_argument("--model", default="")
    parser.add_argument("--no-names", action="store_true", help="as in a branch too large for its names to be hinted")
    options = parser.parse_args()
    decoder = Decoder(MediaSettings(speech_model=options.model), ModelSettings())
    for name in options.sets:
        measure(name, sets[name](random.Random(1)), decoder, [] if options.no_names else BRANCH)
    if "codes" in options.sets:
        plain = sum(bool(zxingcpp.read_barcodes(Image.open(io.BytesIO(case[0])))) for case in codes(random.Random(1)))
        print(f"codes, one plain pass: {plain} right")


if __name__ == "__main__":
    main()
