"""KERNELPACK_REMOTE, against real servers on this machine, and against ones that misbehave."""

import itertools
import json
import os
import signal
import socketserver
import subprocess
import sys
import threading
import urllib.request

import pytest
from servers import SECRET, free_port, redis_server, serving, wait_until


class Fleet:
    """Machines that build the same three kernels, each with a cache of its own."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.numbers = itertools.count()
        (folder / "value.h").write_text("#define VALUE 1\n")
        for name in "abc":
            source = f'#include "value.h"\n__global__ void {name}(int* x) {{ *x = VALUE; }}'
            (folder / f"{name}.cu").write_text(source)

    def start(self, url, target="sm_90", **variables):
        number = next(self.numbers)
        words = ["build", "a.cu", "b.cu", "c.cu", "-o", f"{number}.kpk", "--target", target]
        variables |= {"KERNELPACK_REMOTE": url, "KERNELPACK_CACHE_DIR": f"cache{number}"}
        return subprocess.Popen(
            [self.program, *words, "--json"],
            cwd=self.folder,
            env=os.environ | {name: str(value) for name, value in variables.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    @staticmethod
    def finish(machine, warning=None):
        """How many kernels the machine compiled. It must have given just that warning."""
        output, messages = machine.communicate(timeout=120)
        assert machine.returncode == 0, messages
        assert SECRET not in messages
        assert messages.count("warning") == (warning is not None), messages
        assert (warning or "") in messages
        return json.loads(output)["compiled"]

    def build(self, url, warning=None, **variables):
        return self.finish(self.start(url, KERNELPACK_LOG="debug", **variables), warning)

    def check_sharing(self, url, **variables):
        assert [self.build(url, **variables) for _ in range(2)] == [3, 0]
        assert (self.folder / "0.kpk").read_bytes() == (self.folder / "1.kpk").read_bytes()
        (self.folder / "value.h").write_text("#define VALUE 2\n")
        assert self.build(url, **variables) == 3


@pytest.fixture
def fleet(build_folder, tmp_path):
    return Fleet(build_folder / "bin/kernelpack", tmp_path)


def test_redis_shares_compiles(fleet, redis):
    fleet.check_sharing(redis.url + "/2")
    assert redis("DBSIZE") == ["0"]


def test_redis_over_tls_needs_a_trusted_certificate(fleet, tmp_path):
    key, certificate, port = tmp_path / "tls.key", tmp_path / "tls.crt", free_port()
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ("--tls-port", port, "--tls-key-file", key, "--tls-cert-file", certificate)
    with serving(redis_server("--port", 0, *tls, "--tls-auth-clients", "no"), port):
        url = f"rediss://default:{SECRET}@localhost:{port}"
        fleet.check_sharing(url, SSL_CERT_FILE=certificate)
        assert fleet.build(url, "certificate") == 3


def test_s3_and_plain_http_share_compiles(fleet):
    pytest.importorskip("moto.server")
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    with serving([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port):
        urllib.request.urlopen(urllib.request.Request(f"{endpoint}/kernels", method="PUT"))
        aws = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": SECRET}
        fleet.check_sharing("s3://kernels/our team/env=é", AWS_ENDPOINT_URL=endpoint, **aws)
        # This server takes any credentials, so it serves as a plain one too.
        url = f"http://user:{SECRET}@127.0.0.1:{port}/kernels/plain/"
        assert [fleet.build(url), fleet.build(url)] == [3, 0]
        assert fleet.build("s3://absent", "status 404", AWS_ENDPOINT_URL=endpoint, **aws) == 3


def test_machines_that_race_compile_each_kernel_once(fleet, redis):
    machines = [fleet.start(redis.url, KERNELPACK_REMOTE_TIMEOUT=60) for _ in range(12)]
    assert sum(map(fleet.finish, machines)) == 3
    assert redis("KEYS", "*lease*") == []


def test_a_lease_is_kept_alive_and_taken_over_when_its_holder_dies(fleet, redis, tmp_path):
    stuck = tmp_path / "stuck/libexec/kernelpack/kernelpack-cpu-compiler"
    stuck.parent.mkdir(parents=True)
    stuck.write_text("#!/bin/sh\nexec cat <&3 2>/dev/null\n")
    stuck.chmod(0o755)
    quick = {"target": "cpu", "KERNELPACK_REMOTE_TIMEOUT": 1}
    holder = fleet.start(redis.url, KERNELPACK_HOME=tmp_path / "stuck", **quick)
    wait_until(lambda: redis("KEYS", "*lease*"))
    waiter = fleet.start(redis.url, **quick)
    with pytest.raises(subprocess.TimeoutExpired):
        waiter.wait(timeout=4)
    holder.send_signal(signal.SIGKILL)
    holder.communicate()
    assert fleet.finish(waiter) == 3


def test_read_only_machines_write_nothing(fleet, redis):
    assert fleet.build(redis.url, KERNELPACK_REMOTE_READ_ONLY=1) == 3
    assert redis("DBSIZE") == ["0"]
    fleet.build(redis.url)
    assert fleet.build(redis.url, KERNELPACK_REMOTE_READ_ONLY=1) == 0


def test_entries_can_be_required_to_be_signed(fleet, redis, kernelpack, tmp_path):
    for name in ("ours", "theirs"):
        kernelpack("keygen", "-o", tmp_path / name)
    require = {"KERNELPACK_REMOTE_PUBLIC_KEY": "ours.pub"}
    fleet.build(redis.url, KERNELPACK_REMOTE_SECRET_KEY="theirs.key")
    assert fleet.build(redis.url, "lacks the signature", **require) == 3
    fleet.build(
        redis.url, "lacks the signature", KERNELPACK_REMOTE_SECRET_KEY="ours.key", **require
    )
    assert fleet.build(redis.url, **require) == 0


def test_a_redis_in_trouble_costs_one_warning(fleet, redis):
    assert fleet.build(redis.url.replace(SECRET, SECRET + "/wrong"), "WRONGPASS") == 3
    assert fleet.build(f"redis://:{SECRET}@127.0.0.1:{free_port()}", "connect") == 3
    assert fleet.build(f"ftp://:{SECRET}@127.0.0.1", "scheme") == 3

    fleet.build(redis.url)
    for name in redis("KEYS", "*"):
        redis("APPEND", name, "rubbish")
    assert fleet.build(redis.url, "does not match its digest") == 3

    redis("CONFIG", "SET", "maxmemory", "1")
    assert fleet.build(redis.url) == 0
    assert fleet.build(redis.url, "OOM", target="sm_80") == 3


@pytest.mark.parametrize(
    ("scheme", "answer", "warning"),
    [
        ("redis", None, "Timeout"),
        ("http", None, "Timeout"),
        ("redis", b"$99999999999\r\n", "does not answer as Redis does"),
        ("redis", f"-ERR unknown command AUTH {SECRET}\r\n".encode(), "refuses AUTH with ERR"),
        ("http", b"HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n", "refusing the credentials"),
    ],
)
def test_a_bad_server_is_asked_once(fleet, scheme, answer, warning):
    connections = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connections.append(self.request.recv(4096))
            self.request.sendall(answer or b"")
            self.request.recv(4096)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"{scheme}://:{SECRET}@127.0.0.1:{server.server_address[1]}"
        seconds = 30 if answer else 0.5
        assert fleet.build(url, warning, KERNELPACK_REMOTE_TIMEOUT=seconds) == 3
        server.shutdown()
    assert len(connections) == 1


def test_doctor_tries_the_store(kernelpack, redis):
    def row(url):
        report = kernelpack("doctor", status=None, env={"KERNELPACK_REMOTE": url}).stdout
        assert SECRET not in report
        return next(line for line in report.splitlines() if line.startswith("Shared store"))

    assert row(redis.url).endswith(f"127.0.0.1:{redis.port}")
    assert "cannot be used" in row(f"redis://127.0.0.1:{free_port()}")
