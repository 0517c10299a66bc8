import subprocess
import sys
from pathlib import Path

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_generated_requests_meet_no_500_and_get_what_the_description_promises(lender, web, origin, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{origin}/openapi.json", "--checks", CHECKS]
    command += ["--header", f"Authorization: Bearer {web.key('wekesa').secret}"]
    command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "15", "--seed", "1"]
    command += ["--suppress-health-check", "all"]

    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)

    assert run.returncode == 0, run.stdout + run.stderr
    assert lender.audit("outcome"), "no request got as far as a turn"
    assert lender.audit("error") == []
