#include <numeric>
#include <set>
#include <utility>

#include "base/text.h"
#include "codegen/kernel_writer.h"
#include "ir/collapse.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

using Kind = Op::Kind;

std::int64_t magnitude(Range range) { return std::max(-range.low, range.high); }

// The integer that an I64 was cast from, if it has the same value. Checking it takes half the instructions.
OpId before_widening(const Builder& builder, OpId id) {
  const Op& op = builder[id];
  if (op.kind != Kind::Cast || op.type != Type::I64) return id;
  const Type from = builder[op.args[0]].type;
  return is_integer(from) && size_bytes(from) < size_bytes(op.type) ? op.args[0] : id;
}

}  // namespace

OpWriter::OpWriter(KernelWriter& kernel, Builder& builder, bool packs)
    : kernel_(kernel), builder_(builder), packs_(packs), count_(static_cast<OpId>(builder.ops().size())) {
  for (OpId id = 0; id < count_ && packs; ++id) {
    if (builder_[id].kind != Kind::Load || builder_[id].axes == 0) continue;
    const Op op = builder_[id];
    const Pack pack = pack_around(op.buffer, position_of(op.buffer, op.args), tuning::kPackBytes);
    packed_loads_[pack].push_back(id);
    pack_of_.emplace(id, pack);
  }
}

// The widest pack of at most `most` elements that holds the position at every point.
OpWriter::Pack OpWriter::pack_around(BufferId buffer, const Linear& position, std::int64_t most) const {
  const Buffer& memory = kernel_.buffers[buffer];
  std::int64_t width = packs_ && !memory.borrowed ? std::min(most, tuning::kPackBytes / size_bytes(memory.type)) : 1;
  for (const auto& term : position.terms) width = std::gcd(width, term.second);
  return {buffer, position.terms, round_down(position.constant, width), width};
}

void OpWriter::bind_counter(const std::string& variable) {
  for (OpId id = 0; id < count_; ++id) {
    if (builder_[id].kind == Kind::Counter) bind(id, variable);
  }
}

Linear OpWriter::position_of(BufferId buffer, const std::vector<OpId>& index) {
  const OpId simplified = builder_.affine(address_of(builder_.ops(), index, kernel_.buffers[buffer]));
  return linear_form(builder_.ops(), simplified);
}

std::string OpWriter::linear(const Linear& form) {
  std::int64_t most = std::abs(form.constant);
  for (const auto& [term, factor] : form.terms) most += magnitude(builder_[term].range) * std::abs(factor);
  std::vector<std::string> parts;
  for (const auto& [term, factor] : form.terms) {
    const std::string value = fits_int(most) ? (*this)(term) : fmt::format("i64({})", (*this)(term));
    parts.push_back(factor == 1 ? value : fmt::format("{} * {}", shareable(factor), value));
  }
  if (form.constant != 0 || parts.empty()) parts.push_back(shareable(form.constant));
  return join(parts, " + ");
}

std::string OpWriter::address(BufferId buffer, Linear position) {
  const auto [pointer, start] = kernel_.pointer(buffer, position.constant);
  // The constant is added last, where the hardware adds it for nothing.
  const std::int64_t offset = std::exchange(position.constant, 0) - start;
  return fmt::format("{}{}{}", pointer, position.terms.empty() ? "" : fmt::format(" + ({})", linear(position)),
                     offset == 0 ? "" : " + " + shareable(offset));
}

std::string OpWriter::within(OpId index, Range bounds) {
  const Range range = builder_[index].range;
  std::vector<std::string> tests;
  if (range.low < bounds.low) tests.push_back(fmt::format("{} >= {}", (*this)(index), shareable(bounds.low)));
  if (range.high > bounds.high) tests.push_back(fmt::format("{} < {}", (*this)(index), shareable(bounds.high)));
  return join(tests, " && ");
}

std::string OpWriter::guard_of(const Op& load) {
  std::vector<std::string> tests;
  for (std::size_t axis = 0; axis < load.args.size(); ++axis)
    tests.push_back(within(load.args[axis], load.window[axis]));
  std::erase(tests, "");
  return join(tests, " && ");
}

std::string OpWriter::load(OpId id, const Op& op) {
  const std::string_view type = name_of(op.type);
  Linear position = position_of(op.buffer, op.args);
  const auto pack = pack_of_.find(id);
  if (pack == pack_of_.end() || packed_loads_[pack->second].size() == 1 || std::get<3>(pack->second) == 1) {
    const std::string guard = guard_of(op);
    const std::string element = fmt::format("*({})", address(op.buffer, position));
    return guard.empty() ? element : fmt::format("{} ? {} : {}{{}}", guard, element, type);
  }
  // An aligned pack lies within the allocation if any one of its elements does.
  const std::int64_t width = std::get<3>(pack->second);
  const std::int64_t lane = position.constant - std::get<2>(pack->second);
  if (!pack_names_.contains(pack->second)) {
    std::set<std::string> guards;
    for (const OpId member : packed_loads_[pack->second]) guards.insert(guard_of(Op(builder_[member])));
    position.constant -= lane;
    const std::string whole = fmt::format("load<{}>({})", width, address(op.buffer, position));
    kernel_.line("const auto {} = {};", pack_names_[pack->second] = kernel_.fresh_name(),
                 guards.contains("") ? whole
                                     : fmt::format("({}) ? {} : Pack<{}, {}>{{}}",
                                                   join({guards.begin(), guards.end()}, ") || ("), whole, type, width));
  }
  return fmt::format("{}.at[{}]", pack_names_[pack->second], lane);
}

std::string OpWriter::stores(std::span<const Store> all) {
  std::vector<std::string> statements;
  // The values of the plain stores, by their buffer and position.
  std::map<Pack, std::string> plain;
  std::vector<std::pair<BufferId, Linear>> order;
  for (const Store& store : all) {
    const std::string value = fmt::format("{}({})", name_of(kernel_.buffers[store.buffer].type), (*this)(store.value));
    const Linear position = position_of(store.buffer, store.index);
    if (!store.mask && !store.accumulates) {
      plain[pack_around(store.buffer, position, 1)] = value;
      order.emplace_back(store.buffer, position);
      continue;
    }
    const std::string to = address(store.buffer, position);
    statements.push_back((store.mask ? fmt::format("if ({}) ", (*this)(*store.mask)) : "") +
                         (store.accumulates
                              ? fmt::format("accumulate<{}>({}, {});", reducer_name(store.reducer), to, value)
                              : fmt::format("*({}) = {};", to, value)));
  }
  for (const auto& each : order) {
    const BufferId buffer = each.first;
    // The widest pack that the stores fill.
    for (std::int64_t most = tuning::kPackBytes; plain.contains(pack_around(buffer, each.second, 1)); most /= 2) {
      const auto [unused, terms, first, width] = pack_around(buffer, each.second, most);
      std::vector<std::string> values;
      for (std::int64_t at = first; at < first + width && plain.contains({buffer, terms, at, 1}); ++at)
        values.push_back(plain[{buffer, terms, at, 1}]);
      if (std::ssize(values) < width) continue;
      for (std::int64_t at = first; at < first + width; ++at) plain.erase({buffer, terms, at, 1});
      const std::string to = address(buffer, {first, terms});
      statements.push_back(width == 1 ? fmt::format("*({}) = {};", to, values[0])
                                      : fmt::format("store({}, Pack<{}, {}>{{{{{}}}}});", to,
                                                    name_of(kernel_.buffers[buffer].type), width, join(values, ", ")));
    }
  }
  return join(statements, "\n");
}

// A divisor, shift or exponent that the compiler can see is worth a kernel of its own.
std::string OpWriter::operand(const Op& op, std::size_t at) {
  const Op arg = builder_[op.args[at]];
  const bool gains =
      op.kind == Kind::Apply && at == 1 && !is_float(arg.type) &&
      (op.operation == Operation::FloorDivide || op.operation == Operation::Modulo || op.operation == Operation::Power);
  if (gains && arg.kind == Kind::Constant) return literal(arg.constant());
  return arg.is_index() ? fmt::format("i64({})", (*this)(op.args[at])) : (*this)(op.args[at]);
}

std::string OpWriter::check(const Op& op) {
  const std::string written = (*this)(before_widening(builder_, op.args[0]));
  const std::int64_t high = op.window[0].high;
  const std::string extent = kernel_.constant(Scalar::of(high).to(fits_int(high) ? Type::I32 : Type::I64));
  const std::string failure = kernel_.failure();
  return fmt::format("checked({}, {}, {}, {})", written, extent, failure, kernel_.size(op.number, false));
}

std::string OpWriter::expression(OpId id, const Op& op) {
  std::vector<std::string> args;
  const bool on_indices = op.kind == Kind::Quotient || op.kind == Kind::Remainder || op.kind == Kind::Clamp;
  const bool on_values =
      op.kind == Kind::Apply || op.kind == Kind::Cast || op.kind == Kind::Select || op.kind == Kind::Require;
  for (std::size_t at = 0; at < op.args.size() && (on_indices || on_values); ++at)
    args.push_back(on_values ? operand(op, at) : (*this)(op.args[at]));
  const Range span = on_indices ? builder_[op.args[0]].range : Range{};
  const bool narrow = fits_int(magnitude(span)) && fits_int(op.number);
  switch (op.kind) {
    case Kind::Failed: return fmt::format("has_failed({})", kernel_.failure());
    case Kind::Affine: return linear(linear_form(builder_.ops(), id));
    case Kind::Quotient:
    case Kind::Remainder: {
      const bool divides = op.kind == Kind::Quotient;
      if (!divides && span.low >= -op.number && span.high <= 2 * op.number) {
        return fmt::format("{0} < 0 ? {0} + {1} : {0} >= {1} ? {0} - {1} : {0}", args[0], op.number);
      }
      if (span.low >= 0)
        return fmt::format("{0}({1}) {2} {0}({3})", narrow ? "u32" : "u64", args[0], divides ? '/' : '%', op.number);
      return fmt::format("{}<{}>({}, {})", divides ? "op_floor_divide" : "op_modulo", narrow ? "i32" : "i64", args[0],
                         op.number);
    }
    case Kind::Clamp:
      return fmt::format("{0} < {1} ? {1} : {0} > {2} ? {2} : {0}", args[0], shareable(op.window[0].low),
                         shareable(op.window[0].high - 1));
    case Kind::Checked: return check(op);
    case Kind::Inside: return within(op.args[0], op.window[0]);
    case Kind::Load: return load(id, op);
    case Kind::Total:
      if (kernel_.converged_threads > 0 && op.number > tuning::kMostTotalledByWarp) {
        const std::string shared = kernel_.shared_array(op.type, kernel_.converged_threads / kWarp);
        return fmt::format("total_by_block<{}, {}, {}>({}, {}, {})", reducer_name(op.reducer), op.number,
                           kernel_.converged_threads, address(op.buffer, {}), literal(identity_of(op.reducer, op.type)),
                           shared);
      }
      return fmt::format("total_by_{}<{}, {}>({}, {})", kernel_.whole_warps ? "warp" : "thread",
                         reducer_name(op.reducer), op.number, address(op.buffer, {}),
                         literal(identity_of(op.reducer, op.type)));
    case Kind::Reduce: {
      const std::string value = operand(op, 0);
      const std::int64_t stride = kernel_.group_stride;
      const std::int64_t group = op.window[0].size();
      // A group that spans several blocks is the `cluster` that the rows kernel has declared.
      if (group > kernel_.block_threads) {
        return fmt::format("cluster.reduce<{}, {}>({}, {})", reducer_name(op.reducer), name_of(op.type), value,
                           literal(identity_of(op.reducer, op.type)));
      }
      const std::string shared =
          group * stride <= kWarp ? "nullptr" : kernel_.shared_array(op.type, kernel_.block_threads / kWarp * stride);
      return fmt::format("reduce_group<{}, {}, {}, {}>({}, {})", reducer_name(op.reducer), group, stride,
                         name_of(op.type), value, shared);
    }
    case Kind::Apply: return fmt::format("{}({})", info(op.operation).function, join(args, ", "));
    case Kind::Cast: return fmt::format("convert<{}>({})", name_of(op.type), args[0]);
    case Kind::Select: return fmt::format("{} ? {} : {}", args[0], args[1], args[2]);
    case Kind::Require: {
      const std::string failure = kernel_.failure();
      return fmt::format("require({}, {}, {})", args[0], failure, kernel_.size(op.number, false));
    }
    default: throw std::logic_error("an op that has no expression");
  }
}

// The Reduce op, and others that can share its loop: they walk the same axis, and need no result that is still to come.
std::vector<OpId> OpWriter::reductions_beside(OpId first) const {
  const Op& op = builder_[first];
  const auto is_pending = [&](OpId id) { return builder_[id].kind == Kind::Reduce && !names_.contains(id); };
  std::vector<OpId> found = {first};
  for (OpId id = 0; id < count_ && (op.axes & kInnerAxes & ~(1U << kLaneAxis)) == 0; ++id) {
    const Op& other = builder_[id];
    if (id != first && is_pending(id) && other.number == op.number && other.window == op.window &&
        other.axes == op.axes &&
        std::ranges::none_of(cone_of(builder_.ops(), body_of(builder_.ops(), other).inputs), is_pending))
      found.push_back(id);
  }
  return found;
}

void OpWriter::write_reductions(OpId first) {
  const std::int64_t axis = builder_[first].number;
  const std::int64_t length = builder_[first].window[0].size();
  const auto write_inputs = [&](OpId id) {
    for (const OpId input : body_of(builder_.ops(), builder_[id]).inputs) (*this)(input);
  };
  const auto total_type = [&](const Op& op) {
    return op.type == Type::F32 && op.reducer == Reducer::Sum && length > tuning::kLongestF32Run ? Type::F64 : op.type;
  };
  write_inputs(first);
  std::map<OpId, std::string> totals;
  for (const OpId id : reductions_beside(first)) {
    write_inputs(id);
    const Type type = total_type(builder_[id]);
    kernel_.line("{} {} = {};", name_of(type), totals[id] = kernel_.fresh_name(),
                 literal(identity_of(builder_[id].reducer, type)));
  }
  kernel_.line("{0}for ({1} a{2} = 0; a{2} < {3}; ++a{2}) {{",
               (builder_[first].axes >> kLaneAxis) != 0 ? "#pragma unroll 1\n" : "", fits_int(length) ? "int" : "i64",
               axis, length);
  in_scope([&] {
    // An axis of this number further out is hidden here.
    const auto is_hidden = [&](OpId id) { return (builder_[id].axes >> axis & 1U) != 0; };
    std::erase_if(names_, [&](const auto& name) { return is_hidden(name.first); });
    std::erase_if(pack_names_, [&](const auto& name) { return is_hidden(packed_loads_[name.first].front()); });
    for (const auto& [id, total] : totals) {
      const Op op = builder_[id];
      for (const OpId arg : op.args) (*this)(arg);
      kernel_.line("{0} = combine<{1}, {2}>({0}, {3});", total, reducer_name(op.reducer), name_of(total_type(op)),
                   operand(op, 0));
    }
  });
  kernel_.line("}}");
  for (const auto& [id, total] : totals) names_[id] = fmt::format("{}({})", name_of(builder_[id].type), total);
}

std::string OpWriter::operator()(OpId id) {
  if (const auto known = names_.find(id); known != names_.end()) return known->second;
  const Op op = builder_[id];
  if (op.kind == Kind::Constant)
    return op.number == 0 || op.type == Type::Bool ? literal(op.constant()) : kernel_.constant(op.constant());
  if (op.kind == Kind::Argument) return kernel_.argument(op.number, op.type);
  if (op.kind == Kind::Axis) return fmt::format("a{}", op.number);
  if (op.kind == Kind::Reduce && op.number != kLaneAxis) {
    write_reductions(id);
    return names_.at(id);
  }
  const std::string value = expression(id, op);
  const std::string name = kernel_.fresh_name();
  kernel_.line("const {} {} = {};", op.is_index() && fits_int(magnitude(op.range)) ? "int" : name_of(op.type), name,
               value);
  return names_[id] = name;
}

}  // namespace mudarun
