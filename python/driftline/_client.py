"""A model on a `driftline serve`, with nothing but the standard library's HTTP."""

from __future__ import annotations

import datetime
import http.client
import json
import math
import os
import threading
import time as clock
import urllib.parse
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from driftline._values import plain

if TYPE_CHECKING:
    from typing_extensions import Self

Json = dict[str, Any]

_TURNED_AWAY = (429, 503)
# A proxy may say these of a request that the server has carried out.
_UNANSWERED = (502, 504)
# In seconds. A rebuild answers when it has learned the log.
_LONGEST_WORK = 3600.0
_DOUBT = " (the request may have been carried out all the same)"


class ServerError(Exception):
    """A request that was refused. It has changed nothing, unless `may_have_acted` is true.

    That is so where an answer was lost on the way, or a proxy gave up waiting for it.
    """

    def __init__(
        self, status: int, refusal: Mapping[str, Any], may_have_acted: bool = False
    ) -> None:
        super().__init__(status, refusal, may_have_acted)
        self.status, self.may_have_acted = status, may_have_acted
        self.field: str | None = refusal.get("field")
        self.item: int | None = refusal.get("item")

    def __str__(self) -> str:
        return f"{self.status}: {self.args[1].get('error')}{_DOUBT * self.may_have_acted}"


class Client:
    """One model on a server. Each method returns the server's JSON, and threads may share it.

    A request that gets a 503, a 429 or no answer is sent again for `patience` seconds, so a restart
    of the server loses nothing. `upload`, `restore` and `rebuild` are sent again only if they
    surely did nothing. `token` defaults to the variable DRIFTLINE_TOKEN.
    """

    def __init__(
        self,
        model: str,
        url: str = "http://127.0.0.1:8750",
        *,
        token: str | None = None,
        patience: float = 30.0,
    ) -> None:
        parts = urllib.parse.urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.netloc:
            raise ValueError(f"the url must be like http://127.0.0.1:8750, not {url!r}")
        self._parts, self._patience, self._own = parts, patience, threading.local()
        self._path = f"{parts.path.rstrip('/')}/v1/models/{urllib.parse.quote(model, safe='')}"
        token = token or os.environ.get("DRIFTLINE_TOKEN", "").strip()
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def create(self, **settings: object) -> Json:
        """Creates the model, unless it is there with the same settings."""
        return dict(self._call("PUT", "", _with_wait_as_text(settings)))

    def update(self, **settings: object) -> Json:
        """Changes some settings, and keeps what the model has learned."""
        return dict(self._call("PATCH", "", _with_wait_as_text(settings)))

    def predict(
        self, features: Mapping[Any, object], id: object = None, time: object = None
    ) -> Json:
        """The prediction for a row, which is held for its label if it has an `id`."""
        return dict(self._call("POST", "/predict", {"id": id, "time": time, "features": features}))

    def label(self, id: object, label: object, time: object = None) -> str:
        """What became of the label: learned, duplicate, corrected, expired or waiting."""
        event = {"id": id, "time": time, "label": label}
        return str(self._call("POST", "/label", event)["outcome"])

    def learn(
        self, features: Mapping[Any, object], label: object, id: object = None, time: object = None
    ) -> Json:
        """Predicts a row, and then learns its label."""
        event = {"id": id, "time": time, "features": features, "label": label}
        return dict(self._call("POST", "/learn", _safe_to_repeat(event)))

    def send(self, events: Iterable[Mapping[str, object]]) -> list[Json]:
        """Rows, labels and labelled rows in one request. The server takes all or none."""
        return list(self._call("POST", "/events", [_safe_to_repeat(event) for event in events]))

    def explain(self, features: Mapping[Any, object], time: object = None) -> Json:
        """Each feature's share of the prediction that the row would get now."""
        return dict(self._call("POST", "/explain", {"time": time, "features": features}))

    def importance(self) -> list[Json]:
        """Feature importance: the features by how far they have moved recent predictions."""
        return list(self._call("GET", "/importance"))

    def status(self) -> Json:
        """The settings, the metrics and what has changed."""
        return dict(self._call("GET", ""))

    def download(self, path: str | os.PathLike[str]) -> None:
        """Saves the model as a file that `load` and the command line take."""
        Path(path).write_bytes(self._exchange("GET", "/file", None))

    def upload(self, path: str | os.PathLike[str]) -> Json:
        """Starts from a model file, or puts it in the place of the model."""
        return dict(json.loads(self._exchange("PUT", "/file", Path(path).read_bytes(), once=True)))

    def snapshots(self) -> list[Json]:
        """The states to which the model can go back, the newest first."""
        return list(self._call("GET", "/snapshots"))

    def snapshot(self) -> int:
        """Takes a snapshot, and returns the number by which `restore` goes back to it."""
        return int(self._call("POST", "/snapshots")["event"])

    def delete_snapshot(self, event: int) -> None:
        """Deletes a snapshot that `snapshot` took, which is kept until then."""
        self._delete(f"/snapshots/{int(event)}")

    def restore(self, event: int) -> Json:
        """Goes back to the snapshot after this event."""
        return dict(self._call("POST", f"/snapshots/{int(event)}/restore", once=True))

    def rebuild(
        self, leave_out: str, since: datetime.datetime | str, until: datetime.datetime | str
    ) -> Json:
        """Learns the log again without the "labels" or the "rows" that came in this span.

        The times are those at which the server received them, in UTC unless they have a zone.
        """
        omission = {"leave_out": leave_out, "since": str(since), "until": str(until)}
        return dict(self._call("POST", "/rebuild", omission, once=True))

    def promote(self) -> Json:
        """Exchanges this challenger with its champion, whose status it returns.

        A second call undoes the first.
        """
        return dict(self._call("POST", "/promote", once=True))

    def delete(self) -> None:
        """Deletes the model with its events and its snapshots."""
        self._delete("")

    def close(self) -> None:
        """Closes this thread's connection. A later call opens another."""
        self._connection().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connection(self) -> http.client.HTTPConnection:
        # A forked worker must not share its parent's socket.
        if getattr(self._own, "process", None) != os.getpid():
            is_secure = self._parts.scheme == "https"
            kind = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
            self._own.connection = kind(self._parts.netloc, timeout=max(self._patience, 30.0))
            self._own.process = os.getpid()
        connection: http.client.HTTPConnection = self._own.connection
        return connection

    def _delete(self, route: str) -> None:
        try:
            self._exchange("DELETE", route, None)
        except ServerError as error:
            if not (error.status == 404 and error.may_have_acted):
                raise

    def _call(self, method: str, route: str, body: object = None, *, once: bool = False) -> Any:
        text = None if body is None else json.dumps(_as_json(body)).encode()
        return json.loads(self._exchange(method, route, text, once=once))

    def _exchange(self, method: str, route: str, body: bytes | None, once: bool = False) -> bytes:
        """With `once`, a request that may have been carried out is not sent again."""
        connection, deadline, pause = self._connection(), clock.monotonic() + self._patience, 0.0
        kind = "octet-stream" if route == "/file" else "json"
        headers = {**self._headers, "Content-Type": f"application/{kind}"}
        may_have_acted = False
        while True:
            failure: Exception
            is_sent = False
            try:
                # On a connection that the server has closed, a request seems sent and unanswered.
                if once:
                    connection.close()
                connection.request(method, self._path + route, body, headers)
                is_sent = True
                if once:
                    connection.sock.settimeout(max(self._patience, _LONGEST_WORK))
                response = connection.getresponse()
                status, answer = response.status, response.read()
            except (OSError, http.client.HTTPException) as cause:
                connection.close()
                may_have_acted |= is_sent
                silence = f"no server answers at {self._parts.netloc}: {cause}"
                failure = ConnectionError(silence + _DOUBT * may_have_acted)
            except BaseException:
                connection.close()
                raise
            else:
                if once:
                    connection.close()
                if status < 300:
                    return answer
                may_have_acted |= status in _UNANSWERED
                failure = ServerError(status, _refusal(answer), may_have_acted)
                if status not in _TURNED_AWAY + _UNANSWERED:
                    raise failure
            # The first failure may be only an idle connection that the server has closed.
            if (once and may_have_acted) or (pause and clock.monotonic() > deadline):
                raise failure
            clock.sleep(pause)
            pause = min(2 * pause + 0.01, 0.5)


def _with_wait_as_text(settings: Json) -> Json:
    """As a number, a wait would be in rows."""
    wait = settings.get("wait")
    is_time = isinstance(wait, datetime.timedelta)
    return {**settings, "wait": f"{plain(wait):f}s"} if is_time else settings


def _safe_to_repeat(event: Mapping[str, object]) -> Mapping[str, object]:
    """A labelled row that is sent twice is learned once only if it has an id."""
    is_labelled_row = _as_json(event.get("label")) is not None and event.get("features") is not None
    needs_id = is_labelled_row and event.get("id") is None
    return {**event, "id": uuid.uuid4().hex} if needs_id else event


def _refusal(body: bytes) -> Json:
    try:
        return dict(json.loads(body))
    except (TypeError, ValueError):
        return {"error": body[:200].decode(errors="replace")}


def _as_json(value: Any) -> object:
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "items"):
        return {str(name): _as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_as_json(item) for item in value]
    scalar = plain(value)
    if isinstance(scalar, float) and not math.isfinite(scalar):
        # As text, an infinity is refused with the name of its feature.
        return None if math.isnan(scalar) else str(scalar)
    return scalar
