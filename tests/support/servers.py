"""Real servers on this machine's loopback address."""

import contextlib
import shutil
import socket
import subprocess
import time

import pytest

SECRET = "s3cr3t"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def serving(command, port):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port) or server.poll() is not None)
            assert server.poll() is None
            yield
        finally:
            server.kill()


class Redis:
    def __init__(self, port):
        self.port = port
        self.url = f"redis://:{SECRET}@127.0.0.1:{port}"

    def __call__(self, *words):
        command = ["redis-cli", "-p", str(self.port), "--no-auth-warning", "-a", SECRET, *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def redis_server(*settings):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    return ["redis-server", "--bind", "127.0.0.1", "--save", "", "--requirepass", SECRET, *settings]
