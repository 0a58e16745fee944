#include "ir/rewriter.h"

#include <limits>

namespace mudarun {
namespace {

constexpr OpId kNotCopied = std::numeric_limits<OpId>::max();

}  // namespace

Rewriter::Rewriter(const Loop& source, Builder& target, std::vector<OpId> axes, Replace replace)
    : source_(source),
      target_(target),
      axes_(std::move(axes)),
      replace_(std::move(replace)),
      copies_(source.ops.size(), kNotCopied) {}

OpId Rewriter::operator()(OpId id) {
  if (copies_[id] != kNotCopied) return copies_[id];
  const Op& op = source_.ops[id];
  std::optional<OpId> copy = replace_ ? replace_(op, *this) : std::nullopt;
  if (!copy && op.kind == Op::Kind::Axis && !axes_.empty()) copy = axes_[op.number];
  return copies_[id] = copy ? *copy : target_.remake(op, (*this)(op.args));
}

std::vector<OpId> Rewriter::operator()(const std::vector<OpId>& ids) {
  std::vector<OpId> copies;
  copies.reserve(ids.size());
  for (const OpId id : ids) copies.push_back((*this)(id));
  return copies;
}

Store Rewriter::operator()(const Store& store) {
  Store copy = store;
  copy.index = (*this)(store.index);
  copy.value = (*this)(store.value);
  if (store.mask) copy.mask = (*this)(*store.mask);
  return copy;
}

void Rewriter::copy_checks() {
  for (OpId id = 0; id < source_.ops.size(); ++id) {
    if (source_.ops[id].can_fail()) (*this)(id);
  }
}

void Rewriter::copy_all() {
  copy_checks();
  for (const Store& store : source_.stores) target_.store((*this)(store), store.box);
  for (Reduction reduction : source_.reductions) {
    reduction.value = (*this)(reduction.value);
    target_.loop().reductions.push_back(std::move(reduction));
  }
  target_.loop().reduces_rows = source_.reduces_rows;
}

Loop rewrite(const Loop& loop, const Rewriter::Replace& replace) {
  Builder builder(loop.domain);
  Rewriter(loop, builder, {}, replace).copy_all();
  return std::move(builder).finish();
}

}  // namespace mudarun
