"""Bad requests and bad clients, against a server with a cap on its memory."""

import gzip
import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from servers import LABELS, made_up_events

ROW = {"id": "new", "features": {"x": 1, "fresh": "name"}}
CAP = ["sh", "-c", 'ulimit -d 700000; exec "$0" "$@"']


@pytest.fixture
def server(serve):
    server = serve(before=CAP)
    for task in LABELS:
        server.client(task).create(task=task)
        server.client(task).send(made_up_events(task, 40))
    return server


def nested(depth):
    return '{"features": ' + '{"a": ' * depth + "1" + "}" * (depth + 1)


BAD_EVENTS = [
    ("predict", "", 400, "must be an object"),
    ("predict", "{", 400, "not one JSON value"),
    ("predict", '{"features": {}}\n{"features": {}}', 400, "in an array"),
    ("predict", '{"features": {"x": NaN}}', 400, "null for NaN"),
    ("predict", b'{"features": {"x": "\xff"}}', 400, "UTF-8"),
    ("predict", {"feature": {}}, 400, "`features`"),
    ("predict", {"id": "a"}, 400, "`features`: it is missing"),
    ("predict", {"features": [1]}, 400, "`features`"),
    ("predict", {"features": {"x": "tall"}}, 400, "column `x`"),
    ("predict", '{"features": {"x": 1e999}}', 400, "out of range"),
    ("predict", '{"features": {"x": 1, "x": 2}}', 400, "twice"),
    ("predict", {**ROW, "label": 1}, 400, "/learn"),
    ("predict", {**ROW, "time": "soon"}, 400, "`time`"),
    ("predict", {**ROW, "id": ""}, 400, "`id`"),
    ("predict", {**ROW, "id": "x" * 257}, 400, "`id`"),
    ("predict", {**ROW, "weight": -1}, 400, "`weight`"),
    ("predict", nested(200), 400, "128 deep"),
    ("predict", nested(30_000), 400, "128 deep"),
    ("predict", "[" * 1_000_000, 400, "not one JSON value"),
    ("predict", {"features": {"x": "y" * 300_000}}, 413, "at most"),
    ("predict", "[" + "1," * 3_000_000 + "1]", 413, "at most 10000"),
    ("predict", " " * 9_000_000, 413, "at most"),
    ("label", {"label": 1}, 400, "`id`"),
    ("label", {"id": "39"}, 400, "`label`"),
    ("label", {"id": "39", "label": ""}, 400, "`label`"),
    ("label", {"id": "39", "label": [1]}, 400, "`label`"),
    ("learn", ROW, 400, "`label`"),
    ("events", [ROW, {"id": "39", "label": 1, "time": 1.7e9}, {}], 400, "item 2"),
    ("events", [{**ROW, "label": 1, "time": 1.7e9}, {"features": {"x": "tall"}}], 400, "item 1"),
]


def test_a_bad_request_names_its_fault_and_changes_nothing(server):
    def standing():
        return [(server.file(task), server.client(task).status()) for task in LABELS]

    before = standing()
    for task in LABELS:
        for route, body, status, words in BAD_EVENTS:
            answer = server.request("POST", f"/v1/models/{task}/{route}", body)
            assert answer[0] == status, answer
            assert words in answer[1]["error"]
    for task in ("binary", "regression"):
        assert server.request("POST", f"/v1/models/{task}/learn", {**ROW, "label": "odd"})[0] == 400
    for settings, words in [
        ({"lerner": "auto"}, "`learner`"),
        ({"learner": "autp"}, "auto"),
        ({"learner": "scale:base=(" * 5000}, "`learner`"),
        ({"wait": "soon"}, "`wait`"),
        ({"default_label": 0}, "`wait`"),
        ({"threshold": 2}, "`threshold`"),
        ({"task": "regression", "threshold": 0.3}, "`threshold`"),
        ({"drop": "x"}, "`drop`"),
        ([], "one object"),
    ]:
        status, refusal = server.request("PUT", "/v1/models/new", settings)
        assert status == 400
        assert words in refusal["error"]
    for file in (b"x,y\n", server.file("binary")[:-1]):
        assert server.request("PUT", "/v1/models/new/file", file)[0] == 400
    assert server.request("GET", "/v1/models/new")[0] == 404
    assert standing() == before
    assert server.request("POST", "/v1/models/binary/predict", nested(100))[0] == 200
    saved_by_notepad = b"\xef\xbb\xbf" + json.dumps([ROW], indent=2).replace("\n", "\r\n").encode()
    assert server.request("POST", "/v1/models/binary/predict", saved_by_notepad)[0] == 200


def test_a_name_is_never_a_path(server):
    files = set(Path().rglob("*"))
    for name in [
        "../x",
        "..%2Fx",
        "%2E%2E",
        ".x",
        "a%00",
        "a%20b",
        "%FF",
        "%3Cscript%3E",
        "x" * 65,
    ]:
        assert server.request("PUT", f"/v1/models/{name}", {})[0] in (400, 404)
    assert set(Path().rglob("*")) == files


def test_the_number_of_models_and_of_features_is_limited(serve):
    server = serve("--max-models", "1")
    server.client("one").create(max_features=2)
    status, refusal = server.request("PUT", "/v1/models/two", {})
    assert (status, "--max-models" in refusal["error"]) == (409, True)
    wide = {"id": 1, "features": dict.fromkeys("abc", 1)}
    assert server.request("POST", "/v1/models/one/predict", wide)[0] == 400
    server.client("one").update(max_features=3)
    assert server.request("POST", "/v1/models/one/predict", wide)[0] == 200


def test_a_page_of_another_site_can_neither_read_nor_write(server):
    for headers in [
        {"Origin": "https://shop.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Host": f"rebound.example:{server.port}"},
    ]:
        assert server.request("GET", "/v1/models", **headers)[0] == 403
        assert server.request("POST", "/v1/models/binary/predict", ROW, **headers)[0] == 403
    assert server.request("GET", "/v1/models", Origin=server.url)[0] == 200
    assert server.request("GET", "/v1/models", Host="localhost:9")[0] == 200


def test_a_request_through_a_proxy_needs_the_token(server, serve):
    marks = [{"X_Forwarded_For": "192.0.2.7"}, {"Forwarded": "for=192.0.2.7"}, {"Via": "1.1 p"}]
    for headers in marks:
        status, refusal = server.request("GET", "/v1/models", **headers)
        assert (status, "give the server a token" in refusal["error"]) == (403, True)
        assert server.request("GET", "/healthz", **headers)[0] == 200
    with socket.create_connection(("127.0.0.1", server.port), 40) as as_nginx:
        as_nginx.sendall(b"GET /v1/models HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert as_nginx.recv(12).endswith(b"403")
    server.stop()
    guarded = serve(token="secret")
    assert guarded.request("GET", "/v1/models", Authorization="Bearer secret", **marks[0])[0] == 200


def test_a_compressed_body_is_called_that(server):
    body = gzip.compress(json.dumps(ROW).encode())
    answer = server.request("POST", "/v1/models/binary/predict", body, Content_Encoding="gzip")
    assert (answer[0], "compressed" in answer[1]["error"]) == (415, True)


def test_a_token_guards_all_that_tells_of_a_model(serve, command):
    Path("token").write_bytes(b"\xef\xbb\xbfsecret\r\n")
    server = serve("--token-file", "token")
    for path in ["/v1/models", "/v1/models/m/file", "/metrics", "/dashboard/models"]:
        for given in ["", "Bearer", "Bearer secre", "Bearer secrets", "Basic secret"]:
            assert server.request("GET", path, Authorization=given)[0] == 401
    assert server.request("PUT", "/v1/models/m", {})[0] == 401
    assert server.request("GET", "/v1/models", Authorization="Bearer secret") == (200, [])
    assert server.request("GET", "/healthz")[0] == 200
    # It is refused before anything is opened.
    open_to_all = [command.path, "serve", "--dir", "other", "--host", "0.0.0.0", "--port", "0"]
    done = subprocess.run(open_to_all, capture_output=True, text=True, env={}, timeout=30)
    assert (done.returncode, "needs a token" in done.stderr) == (2, True)


def head(length):
    lines = [
        "POST /v1/models/binary/predict HTTP/1.1",
        "Host: localhost",
        f"Content-Length: {length}",
    ]
    return "\r\n".join([*lines, "", ""]).encode()


def test_slow_and_vanishing_clients_hold_up_nobody_and_are_dropped(server):
    def send(data):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 40))
        connection.sendall(data)
        return connection

    model = server.client("binary", patience=0)
    with ExitStack() as stack:
        health = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
        idle = send(health)
        assert idle.recv(1000).endswith(b'"ok"}')
        silent = [send(head(9)[:30]) for _ in range(200)]
        trickling = [send(head(8_000_000) + b"[") for _ in range(200)]
        body = json.dumps(ROW).encode()
        send(head(len(body) + 1) + body).close()
        assert model.label("new", True) == "waiting"
        assert send(head(10**12)).recv(12) == b"HTTP/1.1 413"
        assert all(connection.recv(12) == b"HTTP/1.1 408" for connection in trickling)
        assert all(connection.recv(12) in (b"", b"HTTP/1.1 408") for connection in silent)
        idle.sendall(health)
        assert idle.recv(12) == b"HTTP/1.1 200"


def test_a_flood_of_large_bodies_is_a_503_until_it_ends(server):
    def hold_a_body(connection):
        with suppress(OSError):
            connection.sendall(head(8_000_000) + b" " * 7_999_999)

    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        address = ("127.0.0.1", server.port)
        flood = [stack.enter_context(socket.create_connection(address, 40)) for _ in range(120)]
        list(pool.map(hold_a_body, flood))
        assert server.request("POST", "/v1/models/binary/predict", " " * 8_000_000)[0] == 503
        assert server.request("GET", "/healthz")[0] == 200
    while server.request("POST", "/v1/models/binary/predict", " " * 8_000_000)[0] == 503:
        time.sleep(0.05)
    assert server.client("binary").predict({"x": 1})["id"] is None


def test_a_slow_model_fills_its_own_queue_and_no_other(server):
    server.client("slow").create(learner="knn:size=100000")
    wide = {"features": {str(column): column for column in range(1, 40)}, "label": 1}
    long_work, padding = json.dumps([wide] * 10_000), "[" + " " * 7_000_000 + "]"
    with ThreadPoolExecutor(12) as pool:
        work = [
            pool.submit(server.request, "POST", "/v1/models/slow/learn", long_work)
            for _ in range(3)
        ]
        time.sleep(0.5)
        flood = [
            pool.submit(server.request, "POST", "/v1/models/slow/learn", padding) for _ in range(8)
        ]
        while not any(request.done() for request in flood):
            time.sleep(0.01)
        refused = next(request for request in flood if request.done()).result()
        assert (refused[0], "queue is full" in refused[1]["error"]) == (503, True)
        assert server.client("binary", patience=0).learn({"x": 1}, True)["outcome"] == "learned"
        assert not all(request.done() for request in work)
        server.kill()


def test_schemathesis_finds_no_fault(server):
    server.client("champion").create()
    server.client("shop").create(shadow_of="champion")
    server.client("champion").send(made_up_events("binary", 50))
    fuzz(server, "--include-path-regex=promote|events|/v1/models/.name.$")
    server.client("shop").delete()
    server.client("shop").create()
    fuzz(server)


def fuzz(server, *chosen):
    program = Path(sys.executable).with_name("schemathesis")
    checks = [f"{what}_conformance" for what in ("status_code", "content_type", "response_schema")]
    flags = [f"--checks=not_a_server_error,{','.join(checks)}", "--exclude-method=DELETE"]
    flags += [*chosen, "--max-examples=10", "--seed=1", "--phases=examples,fuzzing"]
    done = subprocess.run(
        [program, "run", f"{server.url}/openapi.json", *flags], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
