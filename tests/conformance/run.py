"""`run.py SUITE [SCENARIO…]`: runs each client scenario that a revision requires."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

REVISIONS = ("2026-07-28", "2025-11-25")
_SKILLS = ("no-prefetch", "verify-digest", "verify-frontmatter", "verify-size")
EXTENSIONS = ("auth/client-credentials-basic", *(f"sep-2640-client-{name}" for name in _SKILLS))
CLIENT = Path(__file__).with_name("client.py")


def failure_of(suite, revision, scenario):
    """The suite's report, if the scenario did not pass cleanly. It counts a warning as a failure too."""
    command = ["node", suite / "dist/index.js", "client", "--command", f"{sys.executable} {CLIENT}"]
    command += ["--scenario", scenario, "--timeout", "120000"]
    command += ["--spec-version", revision] if revision else []
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
    return None if done.returncode == 0 and "OVERALL: PASSED" in done.stdout else done.stdout


def main(suite, *chosen):
    suite = Path(suite)
    required = {
        r: yaml.safe_load((suite / f"requirements/{r}.yaml").read_text())["client"] for r in REVISIONS
    }
    ran = failed = 0
    with ThreadPoolExecutor(min(os.cpu_count(), 4)) as pool:
        for revision, scenarios in (required | {None: EXTENSIONS}).items():
            runs = {
                s: pool.submit(failure_of, suite, revision, s) for s in scenarios if not chosen or s in chosen
            }
            failures = {scenario: run.result() for scenario, run in runs.items() if run.result()}
            for scenario, report in failures.items():
                print(f"{scenario} failed:\n{report[-6_000:]}")
            print(
                f"{revision or 'Extensions'}: {len(runs) - len(failures)}/{len(runs)}", *failures, flush=True
            )
            ran, failed = ran + len(runs), failed + len(failures)
    return 1 if failed or not ran else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
