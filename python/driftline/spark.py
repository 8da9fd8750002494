"""A model for each key of a Spark DataFrame, in batch and in Structured Streaming."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import BinaryType, BooleanType, DoubleType, StringType, StructType

from driftline import Classifier, MultiClassifier, Regressor, _arguments

_IS_LABEL, _TIE = "_driftline_is_label", "_driftline_tie"
_STATE = "model binary"


class PerKey:
    """Gives each key a copy of `model`, which predicts that key's rows and learns their labels.

    Parameters
    ----------
    model
        A `Classifier`, `MultiClassifier` or `Regressor`. It may be trained, and is not changed.
    key
        The column or columns that tell the models apart.
    time
        The column that orders each key's rows, and is its model's clock.
    label, id, label_time, weight, join
        As for the model's `run`. Every other column is a feature.
    """

    def __init__(
        self,
        model: Classifier | MultiClassifier | Regressor,
        *,
        key: str | Iterable[str],
        time: str,
        label: str = "label",
        id: str | None = None,
        label_time: str | None = None,
        weight: str | None = None,
        join: bool = False,
    ) -> None:
        if not isinstance(model, Classifier | MultiClassifier | Regressor):
            raise TypeError(f"`model` must be a model of driftline, not {type(model).__name__}")
        self._kind, self._template = type(model), model.__getstate__()
        self._keys, self._time, self._label, self._id = _arguments.names(key), time, label, id
        self._columns = {"label_time": label_time, "weight": weight}
        self._join = join
        if not self._keys:
            raise ValueError("`key` must name a column")

    def run(self, rows: DataFrame, labels: DataFrame | None = None) -> DataFrame:
        """The keys, id, time and answer of each row. It is a stream if `rows` is one.

        `labels` has the keys, the id, the label and the time at which that became known. In a
        stream, Spark keeps each model in the query's checkpoint.
        """
        events, joins = self._events(rows, labels)
        schema = StructType([events.schema[name] for name in self._copied()])
        for name, kind in self._answer_types().items():
            if name in schema.names:
                raise ValueError(f"the answers have a column `{name}`; rename yours")
            schema.add(name, kind)

        def in_batch(key: Any, own: pd.DataFrame) -> pd.DataFrame:
            return self._answers(self._model(None), key, own, joins)

        def in_stream(key: Any, parts: Iterable[pd.DataFrame], state: Any) -> Iterator[Any]:
            model = self._model(state.get[0] if state.exists else None)
            answers = self._answers(model, key, pd.concat(parts, ignore_index=True), joins)
            state.update((model.__getstate__()["_model"],))
            yield answers

        groups = events.groupBy(*map(_quoted, self._keys))
        if events.isStreaming:
            return groups.applyInPandasWithState(in_stream, schema, _STATE, "append", "NoTimeout")
        return groups.applyInPandas(in_batch, schema)

    def fit(self, rows: DataFrame, labels: DataFrame | None = None) -> DataFrame:
        """The keys, and in `model` the bytes of the model file that each has after these rows."""
        if rows.isStreaming:
            raise ValueError("the models of a stream are in its checkpoint; use `checkpointed`")
        events, joins = self._events(rows, labels)

        def fit(key: Any, own: pd.DataFrame) -> pd.DataFrame:
            self._answers(model := self._model(None), key, own, joins)
            return own[self._keys][:1].assign(model=[model.__getstate__()["_model"]])

        schema = StructType([events.schema[name] for name in self._keys]).add("model", BinaryType())
        return events.groupBy(*map(_quoted, self._keys)).applyInPandas(fit, schema)

    @staticmethod
    def checkpointed(spark: SparkSession, checkpoint: str) -> DataFrame:
        """The same for a query's `checkpointLocation`, as of its last batch. It may be running."""
        state = spark.read.format("statestore").load(str(checkpoint))
        return state.select("key.*", "value.groupState.model")

    def _copied(self) -> list[str]:
        return [*self._keys, *([self._id] if self._id else []), self._time]

    def _events(self, rows: DataFrame, labels: DataFrame | None) -> tuple[DataFrame, bool]:
        """Both tables as one, with what orders the events of one instant, and whether ids join."""
        joins = self._join or labels is not None
        if joins and self._id is None:
            raise ValueError("labels are joined to their rows by an id; name its column in `id`")
        wanted = [*self._copied(), self._label]
        for name, table in [("rows", rows), ("labels", labels)]:
            needed = wanted[:-1] if table is rows and labels is not None else wanted
            if table is not None and (absent := [it for it in needed if it not in table.columns]):
                raise ValueError(f"`{name}` has no column `{absent[0]}`, only {table.columns}")
        if labels is not None:
            if self._label in rows.columns:
                raise ValueError(f"with `labels`, drop the column `{self._label}` from `rows`")
            rows = rows.unionByName(labels.select(*map(_quoted, wanted)), allowMissingColumns=True)
        is_label = functions.col(_quoted(self._label)).isNotNull() & functions.lit(joins)
        # Spark's rows have no order, and a retried task must learn them as the first try did.
        hashed = functions.xxhash64(*map(_quoted, rows.columns))
        tie = hashed if self._id is None else functions.col(_quoted(self._id))
        return rows.withColumns({_IS_LABEL: is_label, _TIE: tie}), joins

    def _model(self, file: bytes | None) -> Any:
        model = self._kind.__new__(self._kind)
        model.__setstate__(self._template | ({} if file is None else {"_model": bytes(file)}))
        return model

    def _answer_types(self) -> dict[str, Any]:
        if issubclass(self._kind, Regressor):
            quantiles = [f"q{level}" for level in self._template["quantiles"]]
            return dict.fromkeys(["prediction", "lower", "upper", *quantiles], DoubleType())
        is_binary = issubclass(self._kind, Classifier)
        kind = BooleanType() if is_binary else StringType()
        return {"prediction": kind, "probability": DoubleType()}

    def _answers(self, model: Any, key: Any, events: pd.DataFrame, joins: bool) -> pd.DataFrame:
        # Each of pandas' own steps would take about as long as a hundred events.
        columns = {name: values.to_numpy() for name, values in events.items()}
        is_label, ties, times = columns.pop(_IS_LABEL), columns.pop(_TIE), columns[self._time]
        order = np.lexsort([_ranks(ties), is_label, _ranks(times)])
        own = {name: it[order] for name, it in columns.items() if name not in self._keys}
        names = {"id": self._id, "time": self._time, "label": self._label, **self._columns}
        try:
            result = model.run(own, join=joins, **names)
        except ValueError as error:
            raise ValueError(f"the key {', '.join(map(str, key))}: {error}") from None
        if isinstance(model, Regressor):
            answers = [result.predictions, result.lower, result.upper, *result.quantiles.values()]
        elif isinstance(model, Classifier):
            answers = [result.predictions, result.probabilities]
        else:
            classes = [None if it is None else str(it) for it in result.predictions]
            answers = [np.array(classes, object), result.probabilities.max(axis=1, initial=0)]
        rows = {name: columns[name][order[~is_label[order]]] for name in self._copied()}
        return pd.DataFrame(rows | dict(zip(self._answer_types(), answers, strict=True)))


def _ranks(values: Any) -> Any:
    """What sorts as `values` do, with the missing ones last."""
    if values.dtype != object:
        return values
    ranks, distinct = pd.factorize(values, sort=True)
    return np.where(ranks < 0, len(distinct), ranks)


def _quoted(name: str) -> str:
    """A dot in a name is no field of a struct."""
    return "`" + name.replace("`", "``") + "`"
