"""Runs jobs while workers, the server and Postgres are killed at random, and compares each with an undisturbed run."""

import collections
import contextlib
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from service import Service, arguments, running, until, workload

CLIENTS = 12
# Much faster, and some job sees five workers die in one step, which rightly fails it.
SECONDS_BETWEEN_KILLS = (0.5, 3.0)


def children(pid: int) -> list[int]:
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False)
    return [int(child) for child in found.stdout.split()]


def kill_until(service: Service, is_over: threading.Event) -> collections.Counter[str]:
    rng, kills = random.Random(1), collections.Counter[str]()
    workers = [service.worker(), service.worker()]
    while not is_over.wait(rng.uniform(*SECONDS_BETWEEN_KILLS)):
        victim = rng.choice(["worker", "worker", "server", "postgres"])
        if victim == "postgres":
            # Either the postmaster alone, or every process of the cluster as in a power cut.
            pids = children(service.server.pid)
            pids += [child for pid in pids for child in children(pid)] if rng.random() < 0.5 else []
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            kills[victim] += bool(pids)
        else:
            process = service.server if victim == "server" else rng.choice(workers)
            kills[victim] += process.poll() is None
            process.kill()
            process.wait()
        if service.server.poll() is not None:
            service.server = service.serve()
        workers = [worker if worker.poll() is None else service.worker() for worker in workers]
    return kills


def results(service: Service, job: str) -> list[Any]:
    return [
        service.call("GET", f"/jobs/{job}/{what}?top=10000") for what in ("terms", "queries", "pages", "convergence")
    ]


def main() -> None:
    options, tasks = arguments(__doc__, jobs=200), workload(rows=50_000, pages=600)[:4]
    with running(options.termsift, "--workers", "1") as service:
        expected = [results(service, service.mine(task)) for task in tasks]

        def is_undisturbed(number: int) -> bool:
            job = until(lambda: service.post("/jobs", tasks[number % len(tasks)], key=str(number)))["id"]
            until(lambda: service.call("GET", f"/jobs/{job}?wait=30")["finished_at"])
            if error := until(lambda: service.call("GET", f"/jobs/{job}"))["error"]:
                print(f"job {number} failed: {error['detail']}")
                return False
            return bool(until(lambda: results(service, job)) == expected[number % len(tasks)])

        started, is_over = time.monotonic(), threading.Event()
        with ThreadPoolExecutor(CLIENTS + 1) as threads:
            killer = threads.submit(kill_until, service, is_over)
            try:
                good = sum(threads.map(is_undisturbed, range(options.jobs)))
            finally:
                is_over.set()
        seconds = time.monotonic() - started
        total = until(lambda: service.call("GET", "/jobs"))["total"]
        while jobs := service.call("GET", "/jobs")["jobs"]:
            for job in jobs:
                service.call("DELETE", f"/jobs/{job['id']}")
        # What a killed server was receiving is removed once its hold has run out.
        until(lambda: not any((service.data / "uploads").iterdir()), 60)
        doubled = total - len(tasks) - options.jobs
        print(
            f"{good} of {options.jobs} jobs ended in the undisturbed result, {doubled} were doubled, no file was left"
        )
        print(f"{seconds:.0f} s, with kills of {dict(killer.result())}")
        sys.exit(good != options.jobs or doubled != 0)


if __name__ == "__main__":
    main()
