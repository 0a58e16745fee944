"""The figures, their targets, and the table that grows as they become known."""

from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, Iterator, Optional


@dataclass(frozen=True)
class Target:
    bound: float
    is_floor: bool

    def met_by(self, figure: float) -> bool:
        return figure >= self.bound if self.is_floor else figure <= self.bound

    def __str__(self) -> str:
        return f"{'>=' if self.is_floor else '<='} {self.bound:g}"


def at_least(bound: float) -> Target:
    return Target(bound, is_floor=True)


def at_most(bound: float) -> Target:
    return Target(bound, is_floor=False)


@dataclass
class Row:
    name: str
    target: Target
    figure: Optional[float] = None
    detail: str = ""

    def value(self, figure: float, detail: str = "") -> None:
        self.figure, self.detail = figure, detail

    def ratio(self, top: float, bottom: float, unit: str) -> None:
        self.value(top / bottom, f"{top:.4g} / {bottom:.4g} {unit}")

    @property
    def verdict(self) -> str:
        return "error" if self.figure is None else "pass" if self.target.met_by(self.figure) else "MISS"


class Table:
    def __init__(self) -> None:
        self.rows: list[Row] = []

    @contextmanager
    def row(self, name: str, target: Target) -> Iterator[Row]:
        """Prints the row when the block ends. Whatever goes wrong in the block costs only this row."""
        row = Row(name, target)
        try:
            yield row
        except Exception as error:
            row.figure, row.detail = None, " ".join(f"{type(error).__name__}: {error}".split())[:200]
        self.rows.append(row)
        figure = "-" if row.figure is None else f"{row.figure:.4g}"
        print(f"{name:<46}{figure:>7} {target!s:<8}{row.verdict:<6}{row.detail}".rstrip(), flush=True)

    def summary(self) -> str:
        verdicts = [row.verdict for row in self.rows]
        return f"{verdicts.count('pass')} pass, {verdicts.count('MISS')} miss, {verdicts.count('error')} not measured"

    def as_json(self) -> list[dict[str, Any]]:
        return [{**asdict(row), "verdict": row.verdict} for row in self.rows]
