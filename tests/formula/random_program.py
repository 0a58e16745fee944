"""Writes a random graph file of formulas, and works out with NumPy what it must leave in every buffer."""

import itertools
import math
import random
from dataclasses import dataclass
from typing import Any, Callable, Optional, TypeVar

import numpy as np

import numpy_rules as rules
from numpy_rules import Term, Unfit

Shape = tuple[int, ...]
T = TypeVar("T")

# Around the widths of vectors, warps and blocks.
EXTENTS = (1, 2, 2, 3, 3, 4, 5, 8, 16, 33, 128, 600)
MOST_ELEMENTS = 10_000
PARAMS = {"three": 3, "minus": -2, "half": 0.5}
LITERALS = (0, 1, 2, 3, 7, -1, -5, 100, 300, 70000, 0.5, -1.25, 2.0)


@dataclass
class Buffer:
    type: str
    first: Any
    now: Any
    rounded: bool = False
    written_by: str = ""


def retry(attempt: Callable[[], T]) -> T:
    for _ in range(20):
        try:
            return attempt()
        except Unfit:
            continue
    raise Unfit


class Program:
    def __init__(self, seed: int, nodes: int) -> None:
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.buffers: dict[str, Buffer] = {}
        self.locals: dict[str, Term] = {}
        self.favourite: Optional[str] = None
        self.nodes: list[list[str]] = []
        self.names = (f"b{k}" for k in itertools.count())
        with np.errstate(all="ignore"):
            while len(self.nodes) < nodes:
                self.add_node()

    def text(self) -> str:
        """Each buffer NAME is loaded from NAME.npy and saved as NAME.out.npy."""
        lines = [f"params: {PARAMS}", "buffers:"]
        lines += [f"  {name}: {{type: {buffer.type}, load: {name}.npy, save: {name}.out.npy}}"
                  for name, buffer in self.buffers.items()]
        lines += ["nodes:", *("  - compute: |\n      " + "\n      ".join(node) for node in self.nodes)]
        return "\n".join(lines) + "\n"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def shape(self, least_rank: int = 0) -> Shape:
        while True:
            shape = tuple(self.random.choices(EXTENTS, k=max(least_rank, self.random.choice((0, 1, 1, 2, 2, 3)))))
            if math.prod(shape) <= MOST_ELEMENTS:
                return shape

    def declare(self, type_name: str, contents: Any) -> str:
        name = next(self.names)
        first = np.asarray(rules.convert(np.asarray(contents), type_name))
        self.buffers[name] = Buffer(type_name, first, first.copy())
        return name

    def new_buffer(self, shape: Shape) -> str:
        if math.prod(shape) > 20 * MOST_ELEMENTS:
            raise Unfit
        type_name = self.random.choice([*rules.TYPES, "f32", "f32", "i32", "f64"])
        dtype = np.dtype(rules.TYPES[type_name])
        contents = self.numbers.integers(0 if dtype.kind in "ub" else -12, 2 if dtype.kind == "b" else 13, shape)
        if dtype.kind == "f":
            special = self.numbers.choice([np.nan, np.inf, -np.inf], shape)
            contents = np.where(self.numbers.random(shape) < self.random.choice((0, 0, 0.1)), special, contents / 4)
        elif dtype.kind != "b" and self.chance(0.4):
            ends = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max // 3], dtype)
            contents = np.where(self.numbers.random(shape) < 0.3, self.numbers.choice(ends, shape),
                                np.asarray(contents).astype(dtype))
        return self.declare(type_name, contents)

    def slice_of(self, extent: int, length: int) -> tuple[str, slice]:
        step = self.random.choice([step for step in (1, 1, 1, 1, -1, 2, -3) if abs(step) * (length - 1) < extent])
        low = self.random.randrange(extent - abs(step) * (length - 1))
        high = low + abs(step) * (length - 1) + 1
        start, stop = (low, high) if step > 0 else (high - 1, low - 1)
        bounds = [None if bound in (-1, extent) else bound - extent * self.chance(0.3) for bound in (start, stop)]
        text = ":".join("" if bound is None else str(bound) for bound in bounds)
        return text + (f":{step}" if step != 1 else ""), slice(bounds[0], bounds[1], step)

    def brackets(self, outer: Shape, shape: Shape) -> tuple[str, tuple[Any, ...]]:
        """Basic indexing that takes `shape` out of `outer`."""
        if outer == shape and self.chance(0.8):
            return "", (...,)
        if len(outer) < len(shape):
            raise Unfit
        kept = sorted(self.random.sample(range(len(outer)), len(shape)))
        items: list[tuple[str, Any]] = []
        for axis, extent in enumerate(outer):
            if axis not in kept:
                index = self.random.randrange(-extent, extent)
                items.append((str(index), index))
            elif shape[kept.index(axis)] > extent:
                raise Unfit
            else:
                items.append(self.slice_of(extent, shape[kept.index(axis)]))
        return f"[{', '.join(text for text, _ in items)}]" if items else "", (*(item for _, item in items), ...)

    def around(self, shape: Shape) -> Shape:
        return (2,) * self.chance(0.2) + tuple(extent + self.random.choice((0, 0, 1, 2, extent)) for extent in shape)

    def view(self, shape: Shape) -> tuple[str, str, tuple[Any, ...]]:
        """Often of the buffer that the node writes, so that the two sides overlap."""
        def of(name: str) -> tuple[str, str, tuple[Any, ...]]:
            if self.buffers[name].rounded:
                raise Unfit
            return (name, *self.brackets(self.buffers[name].now.shape, shape))

        try:
            if self.favourite and self.chance(0.6):
                return of(self.favourite)
            if self.buffers and self.chance(0.7):
                return retry(lambda: of(self.random.choice(list(self.buffers))))
        except Unfit:
            pass
        return of(self.new_buffer(shape if self.chance(0.5) else self.around(shape)))

    def leaf(self, shape: Shape) -> Term:
        for name, local in self.locals.items():
            if local.value.shape == shape and self.chance(0.5):
                return Term(name, local.value)
        if len(shape) == 1 and self.chance(0.1):
            return Term(f"arange({shape[0]})", np.arange(shape[0]))
        name, text, index = self.view(shape)
        return Term(name + text, self.buffers[name].now[index])

    def partner(self, shape: Shape, depth: int) -> Term:
        """Something that broadcasts to `shape`."""
        if self.chance(0.1):
            name = self.random.choice(list(PARAMS))
            return Term(name, PARAMS[name], weak=True)
        if self.chance(0.3):
            literal = self.random.choice(LITERALS)
            return Term(f"({literal})", literal, weak=True)
        if self.chance(0.3):
            shape = tuple(self.random.choice((1, extent)) for extent in shape[self.random.randint(0, len(shape)):])
        return self.term(shape, depth)

    def term(self, shape: Shape, depth: int) -> Term:
        if depth == 0:
            return self.leaf(shape)
        makers = (self.operator, self.operator, self.operator, self.function, self.choice, self.reduction,
                  self.rearrangement, self.padded, self.part, self.gather)
        return retry(lambda: self.random.choice(makers)(shape, self.random.randrange(depth)))

    def operator(self, shape: Shape, depth: int) -> Term:
        if self.chance(0.15):
            return rules.unary(self.random.choice(("-", "~", "not ")), self.term(shape, depth))
        symbol = self.random.choice([*rules.ARITHMETIC, *"+-*/", *rules.COMPARISONS, "and", "or"])
        return rules.binary(symbol, *self.random.sample([self.term(shape, depth), self.partner(shape, depth)], 2))

    def function(self, shape: Shape, depth: int) -> Term:
        names = self.random.choice((rules.EXACT_FUNCTIONS, rules.ROUNDED_FUNCTIONS, tuple(rules.TYPES)))
        return rules.element_wise(self.random.choice(names), self.term(shape, depth))

    def choice(self, shape: Shape, depth: int) -> Term:
        name = self.random.choice(("minimum", "maximum", "arctan2", "clip", "where", "where"))
        a, b, c = self.term(shape, depth), self.partner(shape, depth), self.partner(shape, 0)
        if name == "where":
            return Term(f"where({a.text}, {b.text}, {c.text})", np.where(a.operand, *rules.promote(b, c)))
        if name != "clip":
            return rules.pairwise(name, a, b)
        if not b.weak or not c.weak or b.kind != c.kind:
            raise Unfit
        clipped = rules.pairwise("minimum", rules.pairwise("maximum", a, b), c)
        return Term(f"clip({a.text}, {b.text}, {c.text})", clipped.value)

    def reduction(self, shape: Shape, depth: int) -> Term:
        name = self.random.choice(rules.REDUCTIONS)
        if not shape and self.chance(0.7):
            return rules.reduction(name, self.term(self.shape(1), depth), None)
        axis = self.random.randint(0, len(shape))
        longer = (*shape[:axis], self.random.choice(EXTENTS), *shape[axis:])
        if len(longer) > 4 or math.prod(longer) > 4 * MOST_ELEMENTS:
            raise Unfit
        return rules.reduction(name, self.term(longer, depth), axis - len(longer) * self.chance(0.3))

    def rearrangement(self, shape: Shape, depth: int) -> Term:
        if not shape:
            raise Unfit
        name = self.random.choice(("transpose", "reshape", "roll"))
        if name == "transpose":
            a = self.term(shape[::-1], depth)
            return Term(f"transpose({a.text})", a.operand.T)
        if name == "reshape":
            a = self.term(self.random.choice((shape[::-1], (math.prod(shape),))), depth)
            return Term(f"reshape({a.text}, {', '.join(map(str, shape))})", a.operand.reshape(shape))
        a, shift, axis = self.term(shape, depth), self.random.randint(-9, 9), self.random.randrange(len(shape))
        return Term(f"roll({a.text}, {shift}, axis={axis})", np.roll(a.operand, shift, axis))

    def padded(self, shape: Shape, depth: int) -> Term:
        if not shape:
            raise Unfit
        width = self.random.choice((1, 1, 2, 3))
        a = self.term(tuple(max(1, extent - self.random.choice((0, 0, 2 * width))) for extent in shape), depth)
        mode: Any = self.random.choice(("constant", "edge", "wrap"))
        indices = np.ix_(*(np.arange(-width, extent + width) % extent for extent in a.value.shape))
        value = a.operand[indices] if mode == "wrap" else np.pad(a.operand, width, mode)
        text, index = self.brackets(value.shape, shape)
        how = "" if mode == "constant" else f', "{mode}"'
        return Term(f"pad({a.text}, {width}{how}){text}", value[index])

    def part(self, shape: Shape, depth: int) -> Term:
        if 1 in shape:
            axis = shape.index(1)
            a = self.term(shape[:axis] + shape[axis + 1:], depth)
            return Term(f"{a.text}[{':, ' * axis}None]", np.expand_dims(a.operand, axis))
        a = self.term(self.around(shape), depth)
        text, index = self.brackets(a.value.shape, shape)
        return Term(a.text + text, a.operand[index])

    def indices(self, values: Any) -> str:
        return self.declare(self.random.choice(("i16", "i32", "i64") if np.any(values < 0) else ("u16", "u64")), values)

    def gather(self, shape: Shape, depth: int) -> Term:
        split = self.random.randint(0, len(shape))
        leading = tuple(self.random.choices(EXTENTS[:8], k=self.random.choice((1, 1, 2))))
        if len(leading) + len(shape) - split > 4:
            raise Unfit
        a = self.term(leading + shape[split:], depth)
        picks = tuple(self.numbers.integers(-extent * self.chance(0.3), extent, shape[:split]) for extent in leading)
        return Term(f"{a.text}[{', '.join(map(self.indices, picks))}]", a.operand[picks])

    def add_node(self) -> None:
        """A node that proves unfit half-way leaves no trace."""
        before = {name: Buffer(**vars(buffer)) for name, buffer in self.buffers.items()}
        self.locals, self.favourite = {}, None
        shape = self.shape()
        try:
            if self.chance(0.25):
                self.locals["kept"] = self.term(shape, self.random.randrange(3))
                self.favourite = next((name for name in self.buffers if name in self.locals["kept"].text), None)
            statements = (self.store_result, self.store_result, self.change_view, self.scatter)
            lines = [self.random.choice(statements)(shape) for _ in range(self.random.choice((1, 1, 2)))]
            for name, local in self.locals.items():
                if local.rounded:
                    raise Unfit
                lines = [f"{name} = {local.text}", *lines, self.store(Term(name, local.value))]
        except Unfit:
            self.buffers = before
            return
        text = "\n".join(lines)
        words = set(text.translate({ord(mark): " " for mark in "[](),-~"}).split())
        self.buffers = {name: buffer for name, buffer in self.buffers.items() if name in before or name in words}
        for name, buffer in self.buffers.items():
            if buffer.now is not before.get(name, buffer).now or name not in before:
                buffer.written_by = text
        self.nodes.append(lines)

    def store_result(self, shape: Shape) -> str:
        return self.store(self.term(shape, self.random.randint(1, 4)))

    def store(self, term: Term) -> str:
        if term.rounded:
            type_name = "f64" if term.value.dtype == "f8" else "f32"
        else:
            type_name = self.random.choice(list(rules.TYPES) if self.chance(0.3) else
                                           ["f64" if term.kind == "f" else "i64"])
        name = self.declare(type_name, np.ones(term.value.shape))
        self.buffers[name].now = np.asarray(rules.convert(term.value, type_name))
        self.buffers[name].rounded = term.rounded
        return f"{name} = {term.text}"

    def change_view(self, shape: Shape) -> str:
        name, text, index = self.view(shape)
        self.favourite, buffer = name, self.buffers[name]
        term = self.term(shape, self.random.randrange(3)) if self.chance(0.7) else self.partner(shape, 1)
        symbol = self.random.choice(("", "", "+", "-", "*", "/"))
        result = rules.binary(symbol, Term("", buffer.now[index]), term) if symbol else term
        if result.weak:
            rules.promote(Term("", buffer.now), result)
        buffer.now = buffer.now.copy()
        buffer.now[index] = rules.convert(result.operand, buffer.type)
        return f"{name}{text} {symbol}= {term.text}"

    def scatter(self, shape: Shape) -> str:
        if not shape:
            raise Unfit
        name = self.favourite = self.new_buffer((shape[0] + 2, *shape[1:]))
        buffer, term = self.buffers[name], self.term(shape, self.random.randrange(2))
        symbol = self.random.choice(("", "+", "-"))
        picks = self.numbers.choice(shape[0] + 2, shape[0], replace=bool(symbol))
        added = rules.convert(term.operand, buffer.type)
        buffer.now = buffer.now.copy()
        if not symbol:
            buffer.now[picks] = added
        elif buffer.type == "bool" or (term.kind == "f") != (added.dtype.kind == "f") or np.any(added * 4 % 1):
            raise Unfit
        elif added.dtype.kind == "f" and abs(added).max() * np.bincount(picks).max() > 50:
            raise Unfit
        else:
            getattr(np, "add" if symbol == "+" else "subtract").at(buffer.now, picks, added)
        return f"{name}[{self.indices(picks)}] {symbol}= {term.text}"
