"""A fork copies one thread, so a model that another was using would stay locked in the child."""

import os
import weakref
from typing import Any, NoReturn

_owners: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


class _HalfUpdated:
    def __getattr__(self, name: str) -> NoReturn:
        raise RuntimeError(
            "this process was forked while another thread was using the model, so its copy is "
            "half updated; fork when the model is idle, or load a saved one here"
        )


def watch(owner: Any) -> None:
    """Sees to it that `owner._model` raises, and does not hang, after such a fork."""
    _owners[id(owner)] = owner


def _after_fork() -> None:
    for owner in list(_owners.values()):
        if not isinstance(owner._model, _HalfUpdated) and owner._model.is_busy():
            owner._model = _HalfUpdated()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
