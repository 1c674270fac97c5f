"""Times how soon a cancelled job frees its worker, and how soon a killed worker's job goes on. Needs Linux."""

import socket
import time

from service import Service, arguments, running, until

ROUNDS = 5
TINY_LOG = {"log": "query\turl\nq\t/1\n"}


def seconds_to_cancel(service: Service, job: str) -> float:
    """Until the only worker has finished the next thing in the queue."""
    started = time.monotonic()
    service.call("POST", f"/jobs/{job}/cancel")
    service.post("/logs?wait=300", TINY_LOG)
    return time.monotonic() - started


def cancel_in_solver(service: Service) -> float:
    # On a chain, the iteration at alpha 1 runs to its cap.
    log = "query\turl\n" + "".join(f"q{row // 2}\t/{(row + 1) // 2}\n" for row in range(2_000_000))
    options = '{"method": "manifold", "alpha": 1, "crawl": false}'
    job = service.post("/jobs", {"log": log, "seeds": "q1", "options": options})["id"]
    until(lambda: service.call("GET", f"/jobs/{job}")["progress"]["step"] == "queries")
    time.sleep(2)
    return seconds_to_cancel(service, job)


def main() -> None:
    seconds: dict[str, list[float]] = {"cancel in a solver": [], "cancel in a crawl": [], "restart after kill -9": []}
    with running(arguments(__doc__).termsift, "--workers", "0") as service:
        worker = service.worker()
        for _ in range(ROUNDS):
            seconds["cancel in a solver"].append(cancel_in_solver(service))
            with socket.create_server(("127.0.0.2", 0)) as silent_site:
                silent_site.settimeout(60)
                url = f"http://127.0.0.2:{silent_site.getsockname()[1]}/"
                job = service.post("/jobs", {"log": f"query\turl\na\t{url}\nb\t{url}\n", "seeds": "a"})["id"]
                with silent_site.accept()[0]:
                    worker.kill()
                    killed, worker = time.monotonic(), service.worker()
                with silent_site.accept()[0]:
                    seconds["restart after kill -9"].append(time.monotonic() - killed)
                    seconds["cancel in a crawl"].append(seconds_to_cancel(service, job))
    for name, times in seconds.items():
        print(f"{name}: {min(times):.2f} to {max(times):.2f} s")


if __name__ == "__main__":
    main()
