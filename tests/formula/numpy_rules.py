"""What formulas mean, in terms that give the same answers under NumPy 1 and 2.

Every operand is converted explicitly, since the two differ in how they promote scalars.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

TYPES = {"bool": "?", "i8": "i1", "u8": "u1", "i16": "i2", "u16": "u2", "i32": "i4", "u32": "u4", "i64": "i8",
         "u64": "u8", "f16": "f2", "bf16": "f4", "f32": "f4", "f64": "f8"}
ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.true_divide, "//": np.floor_divide,
              "%": np.remainder, "**": np.power, "&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor,
              "<<": np.left_shift, ">>": np.right_shift}
COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal,
               "!=": np.not_equal}
EXACT_FUNCTIONS = ("abs", "sign", "floor", "ceil", "round", "isnan", "isfinite")
ROUNDED_FUNCTIONS = ("sqrt", "exp", "log", "log2", "log1p", "sin", "cos", "tan", "tanh", "erf")
REDUCTIONS = ("sum", "mean", "min", "max", "any", "all", "argmin", "argmax")


class Unfit(Exception):
    """The formula is an error, or has no single right answer."""


@dataclass
class Term:
    text: str
    value: Any
    weak: bool = False
    # A rounded value may differ in its last digits, so it can be stored but not computed with.
    rounded: bool = False

    def __post_init__(self) -> None:
        self.value = np.array(self.value)

    @property
    def kind(self) -> str:
        return str(self.value.dtype.kind)

    @property
    def operand(self) -> Any:
        if self.rounded:
            raise Unfit
        return self.value.astype("f4") if self.value.dtype == "f2" else self.value


def convert(value: Any, name: str) -> Any:
    """As assignment does."""
    dtype = np.dtype(TYPES[name])
    if name == "bf16":
        single = value.astype("f4")
        if not np.array_equal(single.astype("g"), value.astype("g"), equal_nan=True):
            raise Unfit
        bits = single.view("u4").astype("i8")
        nearest = np.asarray((bits + 0x7fff + (bits >> 16 & 1)) >> 16 << 16).astype("u4").view("f4")
        return np.where(np.isnan(single), single, nearest)
    if value.dtype.kind == "f" and dtype.kind in "iu":
        whole = np.where(np.isnan(value), 0, np.trunc(value)).astype("g")
        return np.clip(whole, np.longdouble(np.iinfo(dtype).min), np.longdouble(np.iinfo(dtype).max)).astype(dtype)
    return value.astype(dtype)


def promote(a: Term, b: Term) -> tuple[Any, Any]:
    if a.weak and b.weak:
        raise Unfit
    if not a.weak and not b.weak:
        dtype = np.promote_types(a.operand.dtype, b.operand.dtype)
    else:
        weak, strong = (a, b) if a.weak else (b, a)
        yields = strong.kind == "f" or (weak.kind == "i" and strong.kind != "b")
        dtype = strong.operand.dtype if yields else weak.value.dtype
        if dtype.kind in "iu" and not np.iinfo(dtype).min <= int(weak.value) <= np.iinfo(dtype).max:
            raise Unfit
    return a.operand.astype(dtype), b.operand.astype(dtype)


def as_float(value: Any) -> Any:
    return value.astype(np.promote_types(value.dtype, "f4"))


def call(function: Any, *values: Any, **options: Any) -> Any:
    try:
        return np.asarray(function(*values, **options))
    except (TypeError, ValueError) as error:
        raise Unfit from error


def binary(symbol: str, a: Term, b: Term) -> Term:
    text = f"({a.text} {symbol} {b.text})"
    if symbol in ("and", "or"):
        return Term(text, call(np.logical_and if symbol == "and" else np.logical_or, a.operand, b.operand))
    if symbol in COMPARISONS:
        by_value = a.kind in "iu" and b.kind in "iu"
        sides = (a.operand.astype("g"), b.operand.astype("g")) if by_value else promote(a, b)
        return Term(text, call(COMPARISONS[symbol], *sides))
    left, right = promote(a, b)
    result = call(ARITHMETIC[symbol], left, right)
    if result.dtype.kind != "f":
        return Term(text, result)
    # The sign of a zero is not promised.
    if symbol in ("/", "//", "**") and np.any(np.signbit(left) & (left == 0) | np.signbit(right) & (right == 0)):
        raise Unfit
    if symbol == "//" and np.any(np.isfinite(result) & (abs(result) > 2 ** 20)):
        raise Unfit
    # Only a product or sum that needs no rounding is the same with and without contraction.
    wide = call(ARITHMETIC[symbol], left.astype("g"), right.astype("g"))
    return Term(text, result, rounded=symbol == "**" or not np.array_equal(result, wide, equal_nan=True))


def unary(symbol: str, a: Term) -> Term:
    function = {"-": np.negative, "~": np.invert, "not ": np.logical_not}[symbol]
    return Term(f"({symbol}{a.text})", call(function, a.operand))


def element_wise(name: str, a: Term) -> Term:
    text = f"{name}({a.text})"
    if name in TYPES:
        return Term(text, convert(a.operand, name))
    if name in ROUNDED_FUNCTIONS:
        value = as_float(a.operand)
        function = np.vectorize(math.erf, otypes="d") if name == "erf" else getattr(np, name)
        return Term(text, call(function, value.astype("f8")).astype(value.dtype), rounded=True)
    if name in ("floor", "ceil", "round") and a.kind != "f":
        return Term(text, a.operand)
    return Term(text, call(getattr(np, name), a.operand))


def pairwise(name: str, a: Term, b: Term) -> Term:
    left, right = promote(a, b)
    if name == "arctan2":
        left, right = as_float(left), as_float(right)
        if np.any(left == 0) or (a.kind != b.kind and "f" not in (a.kind, b.kind)):
            raise Unfit
    return Term(f"{name}({a.text}, {b.text})", call(getattr(np, name), left, right), rounded=name == "arctan2")


def reduction(name: str, a: Term, axis: Any) -> Term:
    value = a.operand
    if name in ("sum", "mean") and (a.kind == "f" or name == "mean"):
        finite = value[np.isfinite(value)].astype("f8")
        if np.any(finite * 16 % 1) or abs(finite).sum() > 2 ** 19:
            raise Unfit
    text = f"{name}({a.text})" if axis is None else f"{name}({a.text}, axis={axis})"
    return Term(text, call(getattr(np, name), value, axis=axis), rounded=name == "mean")
