#include "ir/builder.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "formula/number.h"
#include "ir/as_index.h"

namespace mudarun {
namespace {

using Kind = Op::Kind;

std::size_t hash_of(const Op& op) {
  std::size_t hash = static_cast<std::size_t>(op.kind) * 64 + static_cast<std::size_t>(op.operation);
  const auto mix = [&](auto value) {
    hash = (hash ^ static_cast<std::size_t>(value)) * 0x100000001B3U + (hash >> 29U);
  };
  mix(op.buffer);
  if (op.kind != Kind::Checked) mix(op.number);
  for (const OpId arg : op.args) mix(arg);
  for (const std::int64_t factor : op.factors) mix(factor);
  return hash;
}

// Splits form into divisor * first + second.
std::pair<Linear, Linear> split_multiples(const Linear& form, std::int64_t divisor) {
  std::pair<Linear, Linear> parts{{}, {form.constant}};
  for (const auto& [op, factor] : form.terms) {
    if (factor % divisor == 0) {
      parts.first.terms.emplace_back(op, factor / divisor);
    } else {
      parts.second.terms.emplace_back(op, factor);
    }
  }
  return parts;
}

// Turns n * (x // n) + x % n back into x.
bool rejoin(const std::vector<Op>& ops, Linear& form) {
  for (const auto& [rest, factor] : form.terms) {
    if (ops[rest].kind != Kind::Remainder) continue;
    for (const auto& [whole, multiple] : form.terms) {
      const Op& op = ops[whole];
      if (op.kind != Kind::Quotient || op.args != ops[rest].args || op.number != ops[rest].number) continue;
      if (multiple % op.number != 0 || multiple / op.number != factor) continue;
      Linear change = linear_form(ops, op.args[0]);
      change.add({0, {{rest, 1}}}, -1);
      change.add({0, {{whole, 1}}}, -op.number);
      form.add(change, std::int64_t{factor});
      return true;
    }
  }
  return false;
}

}  // namespace

Shape domain_of(const Shape& shape) {
  Shape domain = shape;
  std::erase(domain, 1);
  return domain;
}

Builder::Builder(Loop loop) : loop_(std::move(loop)) {
  for (OpId id = 0; id < loop_.ops.size(); ++id) by_hash_.emplace(hash_of(loop_.ops[id]), id);
}

OpId Builder::intern(Op op) {
  for (const OpId arg : op.args) op.axes |= loop_.ops[arg].axes;
  if (op.kind == Kind::Reduce) op.axes &= ~(1U << op.number);
  const std::size_t hash = hash_of(op);
  for (auto [known, end] = by_hash_.equal_range(hash); known != end; ++known) {
    const Op& other = loop_.ops[known->second];
    // Of two equal checks only the first can be the one that fails, wherever the second was written.
    const bool same_check =
        op.kind == Kind::Checked && other.kind == op.kind && other.args == op.args && other.window == op.window;
    if (same_check || other == op) return known->second;
  }
  loop_.ops.push_back(std::move(op));
  return by_hash_.emplace(hash, static_cast<OpId>(loop_.ops.size() - 1))->second;
}

OpId Builder::constant(Scalar value) {
  return intern({.type = value.type, .number = static_cast<std::int64_t>(value.bits)});
}
OpId Builder::argument(std::int64_t slot, Type type) {
  return intern({.kind = Kind::Argument, .type = type, .number = slot});
}
OpId Builder::failed() { return intern({.kind = Kind::Failed, .type = Type::Bool}); }

OpId Builder::axis(std::size_t axis) { return this->axis(axis, {0, loop_.domain[axis]}); }

OpId Builder::axis(std::size_t axis, Range range) {
  if (range.size() == 1) return index(range.low);
  return intern({.kind = Kind::Axis, .number = static_cast<std::int64_t>(axis), .range = range, .axes = 1U << axis});
}

std::vector<OpId> Builder::point(const Shape& shape) {
  std::vector<OpId> coordinates;
  coordinates.reserve(shape.size());
  std::size_t next = 0;
  for (const std::int64_t extent : shape) coordinates.push_back(extent == 1 ? index(0) : axis(next++));
  return coordinates;
}

OpId Builder::counter(std::int64_t repeat, std::int64_t count) {
  return count == 1 ? index(0) : intern({.kind = Kind::Counter, .number = repeat, .range = {0, count}});
}

OpId Builder::affine(const Linear& form) {
  if (form.constant == 0 && form.terms.size() == 1 && form.terms[0].second == 1) return form.terms[0].first;
  if (form.terms.size() > 1) {
    if (Linear simpler = form; rejoin(ops(), simpler)) return affine(simpler);
  }
  Op op{.kind = Kind::Affine, .number = form.constant, .range = range_of(ops(), form)};
  for (const auto& [term, factor] : form.terms) {
    op.args.push_back(term);
    op.factors.push_back(factor);
  }
  return intern(std::move(op));
}

OpId Builder::affine(OpId index, std::int64_t factor, std::int64_t offset) {
  if (factor == 1 && offset == 0) return index;
  Linear form{offset};
  form.add(linear_form(ops(), index), factor);
  return affine(form);
}

OpId Builder::quotient(OpId index, std::int64_t divisor) {
  if (divisor == 1) return index;
  auto [whole, rest] = split_multiples(linear_form(ops(), index), divisor);
  const Range span = range_of(ops(), rest);
  const Range range{floor_div(span.low, divisor), floor_div(span.high - 1, divisor) + 1};
  if (range.size() == 1) {
    whole.constant = range.low;
  } else {
    whole.add({0, {{intern({.kind = Kind::Quotient, .number = divisor, .args = {affine(rest)}, .range = range}), 1}}},
              1);
  }
  return affine(whole);
}

OpId Builder::remainder(OpId index, std::int64_t divisor) {
  if (divisor == 1) return this->index(0);
  Linear form = linear_form(ops(), index);
  if (!Range{0, divisor}.contains(loop_.ops[index].range)) {
    // A remainder inside a remainder by the same number changes nothing.
    for (const auto& [term, factor] : Linear(form).terms) {
      if (loop_.ops[term].kind != Kind::Remainder || loop_.ops[term].number != divisor) continue;
      form.add({0, {{term, 1}}}, -factor);
      form.add(linear_form(ops(), loop_.ops[term].args[0]), factor);
    }
  }
  Linear rest = split_multiples(form, divisor).second;
  const Range span = range_of(ops(), rest);
  if (const std::int64_t period = floor_div(span.low, divisor); period == floor_div(span.high - 1, divisor)) {
    rest.constant -= period * divisor;
    return affine(rest);
  }
  return intern({.kind = Kind::Remainder, .number = divisor, .args = {affine(rest)}, .range = {0, divisor}});
}

OpId Builder::clamp(OpId index, Range bounds) {
  const Range span = loop_.ops[index].is_index() ? loop_.ops[index].range : Range{bounds.low - 1, bounds.high};
  if (bounds.contains(span)) return index;
  const Range range{std::clamp(span.low, bounds.low, bounds.high - 1),
                    std::clamp(span.high, bounds.low + 1, bounds.high)};
  if (range.size() == 1) return this->index(range.low);
  return intern({.kind = Kind::Clamp, .args = {index}, .window = {bounds}, .range = range});
}

OpId Builder::checked(OpId value, std::int64_t extent, std::int64_t site) {
  if (const std::optional<OpId> known = as_index(*this, value)) {
    if (Range{0, extent}.contains(loop_.ops[*known].range)) return *known;
    if (Range{-extent, 0}.contains(loop_.ops[*known].range)) return affine(*known, 1, extent);
  }
  const Range range{0, std::max<std::int64_t>(extent, 1)};
  return intern({.kind = Kind::Checked, .number = site, .args = {value}, .window = {{0, extent}}, .range = range});
}

std::vector<OpId> Builder::unflatten(OpId position, const Shape& shape) {
  std::vector<OpId> coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = axis == 0 && shape[0] > 1 ? position : remainder(position, shape[axis]);
    if (axis > 0) position = quotient(position, shape[axis]);
  }
  return coordinates;
}

OpId Builder::inside(OpId index, Range bounds) {
  const Range span = loop_.ops[index].range;
  if (bounds.contains(span) || bounds.meet(span).empty()) return constant(Scalar::of(bounds.contains(span)));
  return intern({.kind = Kind::Inside, .type = Type::Bool, .args = {index}, .window = {bounds}});
}

OpId Builder::load(BufferId buffer, Type type, std::vector<OpId> index, Box window) {
  for (std::size_t axis = 0; axis < index.size(); ++axis)
    window[axis] = window[axis].meet(loop_.ops[index[axis]].range);
  if (count_of(window) == 0) return constant({type});
  return intern(
      {.kind = Kind::Load, .type = type, .buffer = buffer, .args = std::move(index), .window = std::move(window)});
}

OpId Builder::total(Reducer reducer, BufferId buffer, Type type, std::int64_t partials) {
  return intern({.kind = Kind::Total,
                 .type = type,
                 .reducer = reducer,
                 .buffer = buffer,
                 .number = partials,
                 .window = {{0, partials}}});
}

OpId Builder::inner_axis(std::int64_t length, std::uint32_t taken) {
  // The lowest free number, so that reductions along one axis of an array share their ops.
  return axis(static_cast<std::size_t>(std::countr_one(taken | ~kInnerAxes)), {0, length});
}

OpId Builder::reduce(Reducer reducer, OpId along, std::vector<OpId> args) {
  const Op& axis = loop_.ops[along];
  if (axis.kind != Kind::Axis) return args.front();
  args.erase(std::remove_if(args.begin() + 1, args.end(), [&](OpId arg) { return !loop_.ops[arg].can_fail(); }),
             args.end());
  const Type type = loop_.ops[args.front()].type;
  return intern({.kind = Kind::Reduce,
                 .type = type,
                 .reducer = reducer,
                 .number = axis.number,
                 .args = std::move(args),
                 .window = {axis.range}});
}

OpId Builder::as_value(OpId id) {
  const Op& op = loop_.ops[id];
  return op.kind == Kind::Affine && op.args.empty() ? constant(Scalar::of(op.number)) : id;
}

std::optional<OpId> Builder::simplify(Operation operation, OpId a, OpId b) {
  if (is_constant(a) && is_constant(b)) {
    const std::array operands = {Number::of(loop_.ops[a].constant()), Number::of(loop_.ops[b].constant())};
    return constant(fold(operation, operands).to(result_type(operation, loop_.ops[a].type)));
  }
  const Type type = loop_.ops[a].type;
  if (type == Type::Bool && (operation == Operation::BitAnd || operation == Operation::BitOr)) {
    if (is_constant(a)) std::swap(a, b);
    if (is_constant(b)) return (loop_.ops[b].number != 0) == (operation == Operation::BitAnd) ? a : b;
  }
  if (!is_constant(b)) return std::nullopt;
  // A counter that lives in a buffer takes one addition, however many passes have added to it.
  if (const Op sum = loop_.ops[a]; operation == Operation::Add && is_integer(type) && sum.kind == Kind::Apply &&
                                   sum.operation == Operation::Add && is_constant(sum.args[1]))
    return apply(Operation::Add, sum.args[0], apply(Operation::Add, sum.args[1], b));
  const double right = loop_.ops[b].constant().as_double();
  int exponent = 0;
  if (operation == Operation::Divide && std::abs(std::frexp(right, &exponent)) == 0.5 && std::abs(exponent) < 100) {
    return apply(Operation::Multiply, a, constant(Scalar::of(1 / right).to(type)));
  }
  if (operation != Operation::Power) return std::nullopt;
  if (right == 1) return a;
  if (right == -1 && is_float(type)) return apply(Operation::Divide, constant(Scalar::of(1.0).to(type)), a);
  if (right != 2 && right != 3 && right != 4) return std::nullopt;
  const OpId square = apply(Operation::Multiply, a, a);
  return right == 2 ? square : apply(Operation::Multiply, square, right == 3 ? a : square);
}

OpId Builder::apply(Operation operation, OpId a, OpId b) {
  a = as_value(a);
  b = as_value(b);
  if (const std::optional<OpId> simpler = simplify(operation, a, b)) return *simpler;
  return intern({.kind = Kind::Apply,
                 .type = result_type(operation, loop_.ops[a].type),
                 .operation = operation,
                 .args = info(operation).arity == 1 ? std::vector{a} : std::vector{a, b}});
}

OpId Builder::cast(Type type, OpId value) {
  if (loop_.ops[value].type != type) value = as_value(value);
  const Op& op = loop_.ops[value];
  if (op.type == type) return value;
  if (is_constant(value)) return constant(op.constant().to(type));
  // Widening a 16-bit float and narrowing it again loses nothing.
  if (op.kind == Kind::Cast && is_half(type) && is_float(op.type) && !is_half(op.type) &&
      loop_.ops[op.args[0]].type == type)
    return op.args[0];
  return intern({.kind = Kind::Cast, .type = type, .args = {value}});
}

OpId Builder::select(OpId condition, OpId yes, OpId no) {
  if (is_constant(condition)) return loop_.ops[condition].number != 0 ? yes : no;
  if (yes == no) return yes;
  return intern({.kind = Kind::Select, .type = loop_.ops[yes].type, .args = {condition, yes, no}});
}

OpId Builder::require(OpId condition, std::int64_t site) {
  if (is_constant(condition) && loop_.ops[condition].number != 0) return condition;
  return intern({.kind = Kind::Require, .type = Type::Bool, .number = site, .args = {condition}});
}

OpId Builder::remake(const Op& op, std::vector<OpId> args) {
  switch (op.kind) {
    case Kind::Axis: return op.is_inner() ? intern(op) : axis(static_cast<std::size_t>(op.number));
    case Kind::Affine: {
      Linear form{op.number};
      for (std::size_t term = 0; term < args.size(); ++term) form.add(linear_form(ops(), args[term]), op.factors[term]);
      return affine(form);
    }
    case Kind::Quotient: return quotient(args[0], op.number);
    case Kind::Remainder: return remainder(args[0], op.number);
    case Kind::Clamp: return clamp(args[0], op.window[0]);
    case Kind::Checked: return checked(args[0], op.window[0].high, op.number);
    case Kind::Inside: return inside(args[0], op.window[0]);
    case Kind::Load: return load(op.buffer, op.type, std::move(args), op.window);
    case Kind::Apply: return apply(op.operation, args.front(), args.back());
    case Kind::Cast: return cast(op.type, args[0]);
    case Kind::Reduce:
      return reduce(op.reducer, axis(static_cast<std::size_t>(op.number), op.window[0]), std::move(args));
    case Kind::Select: return select(args[0], args[1], args[2]);
    case Kind::Require: return require(args[0], op.number);
    default: return intern(op);
  }
}

void Builder::store(Store store, const Box& bounds) {
  store.value = as_value(store.value);
  store.box = bounds;
  for (std::size_t axis = 0; axis < bounds.size(); ++axis)
    store.box[axis] = bounds[axis].meet(loop_.ops[store.index[axis]].range);
  if (store.mask && is_constant(*store.mask)) {
    if (loop_.ops[*store.mask].number == 0) return;
    store.mask.reset();
  }
  if (count_of(store.box) > 0) loop_.stores.push_back(std::move(store));
}

Loop Builder::finish() && {
  const auto for_each_root = [&](const auto& visit) {
    for (Store& store : loop_.stores) {
      std::for_each(store.index.begin(), store.index.end(), visit);
      visit(store.value);
      if (store.mask) visit(*store.mask);
    }
    for (Reduction& reduction : loop_.reductions) visit(reduction.value);
  };
  std::vector<Op>& all = loop_.ops;
  std::vector<bool> needed(all.size());
  for_each_root([&](OpId id) { needed[id] = true; });
  for (std::size_t id = all.size(); id-- > 0;) {
    if (all[id].can_fail() && !all[id].is_inner()) needed[id] = true;
    if (!needed[id]) continue;
    for (const OpId arg : all[id].args) needed[arg] = true;
  }
  std::vector<OpId> moved(all.size());
  std::vector<Op> kept;
  kept.reserve(static_cast<std::size_t>(std::count(needed.begin(), needed.end(), true)));
  for (std::size_t id = 0; id < all.size(); ++id) {
    if (!needed[id]) continue;
    moved[id] = static_cast<OpId>(kept.size());
    for (OpId& arg : kept.emplace_back(std::move(all[id])).args) arg = moved[arg];
  }
  all = std::move(kept);
  for_each_root([&](OpId& id) { id = moved[id]; });
  return std::move(loop_);
}

}  // namespace mudarun
