#include "lower/masks.h"

#include <algorithm>

#include "base/error.h"
#include "lower/indexing.h"
#include "lower/lists.h"
#include "lower/shapes.h"

namespace mudarun {
namespace {

using Kind = Expr::Kind;

bool is_mask(Lowering& lowering, const Expr& item) {
  if (item.kind == Kind::Number || !is_index_value(lowering, item)) return false;
  const Value index = lowering.without_computing([&] {
    const Value given = lowering.evaluate_any(item);
    return is_tuple_of_indices(given) ? given : as_array(lowering, given, item);
  });
  return !index.items && index.type() == Type::Bool;
}

}  // namespace

void Mask::check_fits(const Value& value, Location where) const {
  const auto later = static_cast<std::ptrdiff_t>(std::min(later_axes, value.shape.size()));
  if (count_of(Shape(value.shape.begin(), value.shape.end() - later)) == 1) return;
  fail(where, "a mask takes a single value, not {}; write x[...] = where(mask, values, x)", describe(value));
}

std::optional<Mask> find_mask(Lowering& lowering, const Value& base, const Expr& formula) {
  const auto found = std::find_if(formula.args.begin() + 1, formula.args.end(),
                                  [&](const Expr& item) { return is_mask(lowering, item); });
  if (found == formula.args.end()) return std::nullopt;
  const Value mask = lowering.evaluate(*found);
  // The same brackets, with a whole slice for each axis of the mask.
  const Expr none{Kind::None, 1, found->where};
  Expr unmasked{Kind::Subscript, formula.height, formula.where, {}, {formula.args.begin(), found}};
  unmasked.args.insert(unmasked.args.end(), mask.shape.size(), {Kind::Slice, 2, found->where, {}, {none, none, none}});
  unmasked.args.insert(unmasked.args.end(), found + 1, formula.args.end());
  const Indexed target = unmasked.args.size() > 1 ? apply_index(lowering, base, unmasked) : Indexed(base);
  if (!target.gathers.empty()) fail(found->where, "a mask can stand only beside numbers and slices");

  // The axes of the target that the items between two places make, an ellipsis aside.
  const auto axes_made = [&](auto first, auto last) {
    return static_cast<std::size_t>(std::count_if(
        first, last, [&](const Expr& item) { return item.kind == Kind::Slice || is_new_axis(lowering, item); }));
  };
  const bool follows_ellipsis =
      std::any_of(formula.args.begin() + 1, found, [](const Expr& item) { return item.kind == Kind::Ellipsis; });
  const std::size_t others = target.shape.size() - mask.shape.size();
  const std::size_t later =
      follows_ellipsis ? axes_made(found + 1, formula.args.end()) : others - axes_made(formula.args.begin() + 1, found);
  const auto first = target.shape.begin() + static_cast<std::ptrdiff_t>(others - later);
  if (const Shape masked(first, first + std::ssize(mask.shape)); masked != mask.shape) {
    fail(found->where, "this mask has the shape {}, but the axes that it picks from have {}", format_shape(mask.shape),
         format_shape(masked));
  }
  Shape aligned = mask.shape;
  aligned.resize(aligned.size() + later, 1);
  return Mask{target.sliced, reshape(mask, aligned), later};
}

}  // namespace mudarun
