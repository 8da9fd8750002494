"""The client repeats only what is safe to repeat, and says when it cannot know what happened."""

import math
import pickle
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

import driftline

LOST = None


@pytest.fixture
def scripted():
    """A client, and the statuses that its next requests get from a stand-in on loopback."""
    statuses = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if (status := statuses.pop(0)) is not LOST:
                self.send_response_only(status)
                self.end_headers()
                self.wfile.write(b'{"outcome": "duplicate", "error": "no"}')

        do_POST = do_PUT = do_DELETE = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield driftline.Client("m", f"http://127.0.0.1:{server.server_port}"), statuses
        server.shutdown()


def test_an_event_is_sent_until_it_is_answered(scripted):
    client, statuses = scripted
    statuses += [429, 504, LOST, 503, 200]
    assert (client.label(1, True), statuses) == ("duplicate", [])


@pytest.mark.parametrize("fate", [LOST, 502, 504])
def test_a_replacement_that_may_have_happened_is_not_repeated(scripted, fate):
    client, statuses = scripted
    Path("file").write_text("x")
    for call in (
        lambda: client.restore(1),
        lambda: client.upload("file"),
        lambda: client.rebuild("labels", "2025-01-01", "2025-01-02"),
    ):
        statuses[:] = [503, 429, fate, 200]
        with pytest.raises((ConnectionError, driftline.ServerError), match="may have been carried"):
            call()
        assert statuses == [200]


def test_a_deletion_whose_answer_was_lost_has_succeeded(scripted):
    client, statuses = scripted
    statuses += [LOST, 404, 404]
    client.delete()
    with pytest.raises(driftline.ServerError, match=r"404: no$") as raised:
        client.delete()
    assert not pickle.loads(pickle.dumps(raised.value)).may_have_acted


def test_a_row_whose_label_is_nan_is_not_held_under_an_id_that_nobody_knows(server):
    model = server.client("m")
    model.create()
    assert model.send([{"features": {"x": 1}, "label": math.nan}])[0]["id"] is None
    assert model.status()["pending_rows"] == 0
