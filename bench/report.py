"""Measurements, targets, and how they are printed."""

import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass

MB = 1_000_000
GB = 1000 * MB


class BenchError(Exception):
    """A command failed, or gave a wrong answer."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise BenchError(f"{what}: found {found}, expected {wanted}")


def progress(text: str) -> None:
    print(f"({text})", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Cost:
    """Of one run. The peer is a JVM that outlives its runs, so it has only a wall time."""

    seconds: float
    cpu_seconds: float | None = None
    peak_bytes: int | None = None


@dataclass(frozen=True)
class Result:
    name: str
    runs: Sequence[Cost]

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_bytes(self) -> int:
        return max(run.peak_bytes or 0 for run in self.runs)

    def __str__(self) -> str:
        times = [run.seconds for run in self.runs]
        spread = f"({min(times):.3f} to {max(times):.3f}, n={len(times)})"
        text = f"{self.name:<34}{self.seconds:8.3f} s  {spread:<25}"
        if cpu := [run.cpu_seconds for run in self.runs if run.cpu_seconds is not None]:
            text += f"CPU {statistics.median(cpu):7.3f} s  "
        if self.peak_bytes:
            text += f"peak {self.peak_bytes / MB:4.0f} MB"
        return text.rstrip()


class Report:
    """Prints each figure as it comes. Targets are judged only if `judged`."""

    def __init__(self, judged: bool) -> None:
        self.judged = judged
        self.missed: list[str] = []

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def note(self, text: str) -> None:
        print(f"    {'':<7}{text}", flush=True)

    def result(self, name: str, runs: Sequence[Cost]) -> Result:
        result = Result(name, runs)
        print(f"  {result}", flush=True)
        return result

    def faster(self, ours: Result, peer: Result, times: float) -> None:
        ratio = peer.seconds / ours.seconds
        figure = f"{ours.name}: {ratio:.2f} times as fast as {peer.name}"
        self._judge(figure, f"at least {times}", ratio >= times)

    def no_slower(self, ours: Result, base: Result, times: float) -> None:
        ratio = ours.seconds / base.seconds
        figure = f"{ours.name}: {ratio:.2f} times as long as {base.name}"
        self._judge(figure, f"at most {times}", ratio <= times)

    def smaller(self, ours: Result, peer: Result, times: float) -> None:
        ratio = peer.peak_bytes / ours.peak_bytes
        figure = f"{peer.name}: {ratio:.2f} times the memory of {ours.name}"
        self._judge(figure, f"at least {times}", ratio >= times)

    def no_more(self, figure: str, ours: int, peers: int) -> None:
        self._judge(figure, f"at most Java's {peers}", ours <= peers)

    def fits(self, ours: Result, size: int) -> None:
        figure = f"{ours.name}: {ours.peak_bytes / MB:.0f} MB"
        self._judge(figure, f"at most {size // MB}", ours.peak_bytes <= size)

    def _judge(self, figure: str, limit: str, met: bool) -> None:
        text = f"{figure} (target: {limit})"
        verdict = ("met" if met else "MISSED") if self.judged else "-"
        print(f"    {verdict:<7}{text}", flush=True)
        if self.judged and not met:
            self.missed.append(text)
