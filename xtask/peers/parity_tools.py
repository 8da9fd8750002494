"""Runs one learner or detector in driftline, MOA or River, and takes its CPU time."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from parity_inputs import Input


@dataclass(frozen=True)
class Result:
    """A learner's errors, or the rows of a detector's drifts."""

    seconds: float
    errors: int | None = None
    drifts: tuple[int, ...] = ()


class Driftline:
    def __init__(self, binary: str) -> None:
        self.binary = binary

    def learn(self, spec: str, stream: Input) -> Result:
        seconds, [summary] = self.call("run", str(stream.path), "--learner", spec)
        return Result(seconds, errors=summary["errors"])

    def detect(self, spec: str, series: Input) -> Result:
        seconds, alarms = self.call("detect", str(series.path), "--detector", spec)
        drifts = (alarm["row"] for alarm in alarms if alarm["signal"] == "drift")
        return Result(seconds, drifts=tuple(drifts))

    def call(self, *arguments: str) -> tuple[float, list[Any]]:
        command, start = [self.binary, *arguments, "--json"], children_cpu_seconds()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"`{' '.join(command)}` failed:\n{done.stderr}")
        return children_cpu_seconds() - start, list(map(json.loads, done.stdout.splitlines()))


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Jvm(subprocess.Popen[str]):
    """Moa.java, waiting for work."""

    def __init__(self, jar: Path) -> None:
        command = ["java", "-cp", str(jar), str(Path(__file__).with_name("Moa.java"))]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, kind: str, options: str, file: Path) -> tuple[float, list[int]]:
        assert self.stdin
        assert self.stdout
        print(kind, options, file, sep="\t", file=self.stdin, flush=True)
        answer = self.stdout.readline().split()
        if not answer:
            sys.exit(f"MOA failed on `{options}`")
        return float(answer[0]), list(map(int, answer[1:]))


@dataclass(frozen=True)
class Moa:
    tool: ClassVar[str] = "MOA"
    options: str

    def learn(self, stream: Input, jvm: Jvm) -> Result:
        seconds, [errors] = jvm.ask("learner", self.options, stream.path)
        return Result(seconds, errors=errors)

    def detect(self, series: Input, jvm: Jvm) -> Result:
        seconds, drifts = jvm.ask("detector", self.options, series.path)
        return Result(seconds, drifts=tuple(drifts))


@dataclass(frozen=True)
class River:
    """`adapt` turns a row or a loss into what River needs to do the same work. It is not timed."""

    tool: ClassVar[str] = "River"
    build: Callable[[], Any]
    adapt: Callable[[Any], Any] = lambda value: value

    def learn(self, stream: Input, _jvm: Jvm) -> Result:
        examples = [(self.adapt(features), label) for features, label in stream.examples()]
        model, errors, start = self.build(), 0, time.process_time()
        for features, label in examples:
            errors += bool(model.predict_one(features)) != label
            model.learn_one(features, label)
        return Result(time.process_time() - start, errors=errors)

    def detect(self, series: Input, _jvm: Jvm) -> Result:
        losses = [self.adapt(int(line)) for line in series.path.read_text().split()]
        detector, drifts, start = self.build(), [], time.process_time()
        for row, loss in enumerate(losses, 1):
            detector.update(loss)
            if detector.drift_detected:
                drifts.append(row)
        return Result(time.process_time() - start, drifts=tuple(drifts))
