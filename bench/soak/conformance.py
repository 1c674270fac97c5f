"""Runs schemathesis against the served spec: with made-up ids, and then with those of a finished job and its log.

Needs `pip install schemathesis`.
"""

import subprocess
import sys

from service import arguments, running, workload

# No schema can say that a file must be a readable log, or that an alpha of 1 needs the solver power.
FLAGS = ["--checks", "all", "--exclude-checks", "positive_data_acceptance", "--max-examples", "50", "--seed", "1"]


def main() -> None:
    with running(arguments(__doc__).termsift) as service:
        job = service.call("GET", f"/jobs/{service.mine(workload(rows=10_000, pages=200)[0])}")

        def fails(settings: str, *flags: str) -> bool:
            (service.log.parent / "schemathesis.toml").write_text(settings)
            command = [sys.executable, "-m", "schemathesis.cli", "run", f"http://{service.address}/openapi.json"]
            return subprocess.run([*command, *FLAGS, *flags], cwd=service.log.parent, check=False).returncode != 0

        keep = ["--exclude-method", "DELETE", "--phases", "coverage,fuzzing", "--include-path-regex"]
        ids = {"jobs": job["id"], "logs": job["log_id"]}
        failures = [fails(f'parameters = {{ "path.id" = "{ids[kind]}" }}', *keep, f"^/{kind}/") for kind in ids]
        sys.exit(any([*failures, fails("")]))


if __name__ == "__main__":
    main()
