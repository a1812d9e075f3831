"""A run's server under TLS, and among clients that misbehave."""

import http.client
import json
import re
import socket
import subprocess
import zlib
from pathlib import Path

import pytest
from joining import KIFUMILL, TINY, attempt, eventually, summary

TOKEN = "correct-horse-battery"


@pytest.fixture
def home(tmp_path):
    """The flags of a run's home."""
    (tmp_path / "tokens").write_text(f"{TOKEN}\nthe-token-of-a-rogue # rogue\n")
    summary("bootstrap", f"--base_dir={tmp_path}/run", *TINY)
    return [f"--base_dir={tmp_path}/run", f"--token_file={tmp_path}/tokens", "--listen=0"]


def worker(folder, url):
    flags = [f"--base_dir={folder}/worker", f"--token_file={folder}/tokens", "--num_readouts=8"]
    return ["selfplay", f"--server={url}", "--threads=1", *flags]


def certificate(path, name):
    """Made as the manual shows."""
    manual = (Path(__file__).parents[2] / "docs/remote.md").read_text()
    command = re.search(r"^openssl req .*?[^\\]$", manual, re.MULTILINE | re.DOTALL)[0]
    path.mkdir()
    command = command.replace("home.example.org", name)
    subprocess.run(command, shell=True, cwd=path, check=True, capture_output=True)
    return path / "cert.pem", path / "key.pem"


def test_a_worker_verifies_the_certificate(home, daemon_of, tmp_path):
    cert, key = certificate(tmp_path / "ours", "localhost")
    other_cert, other_key = certificate(tmp_path / "other", "localhost")
    mixed = attempt("gather", *home, f"--tls_cert={cert}", f"--tls_key={other_key}")
    assert mixed.returncode == 1 and "certificate's key" in mixed.stderr

    server = daemon_of(KIFUMILL, "gather", *home, f"--tls_cert={cert}", f"--tls_key={key}")
    port = server.await_log(r"https://127.0.0.1:(\d+)/")[1]
    for url, flags, cause in [
        ("https://localhost", [], "cannot be trusted"),
        ("https://localhost", [f"--tls_ca={other_cert}"], "cannot be trusted"),
        ("https://127.0.0.1", [f"--tls_ca={cert}"], "cannot be trusted"),
        ("http://localhost", [], "speaks only https"),
    ]:
        refused = attempt(*worker(tmp_path, f"{url}:{port}"), *flags, "--run_forever")
        assert refused.returncode == 1 and cause in refused.stderr, refused.stderr
    assert not (tmp_path / "worker").exists()
    good = [*worker(tmp_path, f"https://localhost:{port}"), f"--tls_ca={cert}", "--num_games=50"]
    assert summary(*good)["uploaded"] == 50
    server.stop()


def test_bad_clients_are_refused_in_little_memory_while_a_worker_goes_on(home, daemon_of, tmp_path):
    server = daemon_of(KIFUMILL, "gather", *home, "--threads=1")
    port = int(server.await_log(r"http://127.0.0.1:(\d+)/")[1])
    play = worker(tmp_path, f"http://127.0.0.1:{port}")
    good = daemon_of(KIFUMILL, *play, "--run_forever")
    games = tmp_path / "run/data/selfplay/000000-bootstrap"
    sound = zlib.decompress(eventually(lambda: list(games.glob("*.zz")))[0].read_bytes())

    def ask(method, path, body=None, token="the-token-of-a-rogue", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def stall(declared, sent):
        client = socket.create_connection(("127.0.0.1", port), timeout=60)
        head = "POST /v1/parcels HTTP/1.1\r\nAuthorization: Bearer the-token-of-a-rogue\r\n"
        client.sendall(f"{head}Content-Length: {declared}\r\n\r\n".encode() + bytes(sent))
        return client

    def parcel(contents):
        run = json.loads(ask("GET", "/v1/offer")[1])["run"]
        lines = f"kifumill-parcel 1 {run} 1\ngames {len(contents)} name 000000-bootstrap\n"
        return lines.encode() + contents

    assert ask("POST", "/v1/parcels", b"x", token=None) == (401, "a token is needed\n")
    assert ask("GET", "/v1/offer", token="guess")[0] == 401
    assert b"413" in stall(1 << 40, 0).recv(100)
    for block, cause in [(sound * 100, "inflates to over"), (bytes(1 << 20), "checksum")]:
        packer = zlib.compressobj(9)
        start = packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)
        more = packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)
        status, receipt = ask("POST", "/v1/parcels", parcel(start + more * (10**7 // len(more))))
        assert status == 422 and cause in receipt

    # Together they declare 5 GB, and send 600 MB.
    slow = [stall(16 << 20, sent) for sent in [1] * 300 + [15 << 20] * 40]
    before = len(list(games.glob("*.zz")))
    eventually(lambda: len(list(games.glob("*.zz"))) > before + 10)
    assert slow[0].recv(100) == b"" and b"503" in slow[-1].recv(100)

    (tmp_path / "tokens").write_text(f"{TOKEN}\n")
    eventually(lambda: ask("GET", "/v1/offer")[0] == 401)
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < 400_000
    good.stop()
    # How much a stopped worker still sends depends on the disk. The next one sends the rest.
    summary(*play, "--num_games=1")
    server.stop()
    played = int(re.search(r"^(\d+) games \(", good.path.read_text(), re.MULTILINE)[1]) + 1
    assert len(list(tmp_path.glob("run/sgf/*/clean/*.sgf"))) == played
    assert not list(tmp_path.glob("worker/spool/**/*.zz"))
    summary("gather", home[0], "--strict")
