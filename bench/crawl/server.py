"""Serves gzipped pages from many loopback addresses, each after a fixed latency.

Prints a line with the hosts' origins when it is ready. For each line of input it prints the seconds between the
first request and the last response since the line before, and it ends with its input.
"""

import asyncio
import gzip
import sys
import time
from pathlib import Path

from pages import Template

ROBOTS = gzip.compress(b"User-agent: *\nDisallow: /admin/\nDisallow: /*?session=\n")


class Server:
    def __init__(self, pages: list[bytes], latency: float) -> None:
        self.pages = pages
        self.latency = latency
        self.times: list[float] = []

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1]
                self.times.append(time.monotonic())
                await asyncio.sleep(self.latency)
                kind, body = ("plain", ROBOTS) if path == b"/robots.txt" else ("html", self.pages[int(path[1:])])
                head = f"Content-Type: text/{kind}\r\nContent-Encoding: gzip\r\nContent-Length: {len(body)}"
                writer.write(f"HTTP/1.1 200 OK\r\n{head}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


def bodies(pages: int, hosts: int, folder: str) -> list[bytes]:
    if folder:
        saved = [path.read_bytes() for path in sorted(Path(folder).glob("*.html.gz"))]
        return [saved[n % len(saved)] for n in range(pages)]
    templates = [Template(host) for host in range(hosts)]
    return [gzip.compress(templates[n % hosts].page(n), 1) for n in range(pages)]


async def main(folder: str, pages: int, hosts: int, latency_ms: int) -> None:
    server = Server(bodies(pages, hosts, folder), latency_ms / 1000)
    for host in range(hosts):
        listener = await asyncio.start_server(server.serve, f"127.0.{1 + host // 100}.{1 + host % 100}", 0)
        print("http://{}:{}".format(*listener.sockets[0].getsockname()), end=" ")
    print(flush=True)
    while await asyncio.to_thread(sys.stdin.readline):
        print(server.times[-1] - server.times[0] + server.latency, flush=True)
        server.times.clear()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], *map(int, sys.argv[2:])))
