#include "script/ending_checks.h"

#include "base/complex.h"
#include "lower/lower.h"
#include "lower/text_template.h"
#include "script/expectations.h"

namespace mudarun {
namespace {

void try_lowering(const EndingChecks& checks, Location where, const std::function<void(Lowering&)>& make) {
  lower_formulas(checks.definitions, checks.scope, {"", NodeKind::Compute, where}, make);
}

// Nothing if only the run can tell.
std::optional<std::string> known_path(const EndingChecks& checks, const Template& text) {
  std::optional<std::string> path;
  try_lowering(checks, text.where, [&](Lowering& lowering) {
    const bool reads_buffers =
        lower_template(lowering, text).parts.size() > 1 && !lowering.symbols.named_buffers.empty();
    if (!reads_buffers && !checks.doubts.reach(lowering.symbols)) path = known_text(lowering, text, "a path");
  });
  return path;
}

}  // namespace

std::vector<FinalSave> EndingChecks::saves() const {
  const auto path = [&](const Template& text) {
    std::optional<std::string> known = known_path(*this, text);
    if (!known) files.add({.where = {}, .paths = {kAnyText + text.parts.back().literal}});
    return known;
  };
  const auto outline = [&](BufferId id) { return borrow(elements_at(scope.buffers[id], nullptr)); };
  std::vector<FinalSave> all;
  doubts.attempt(errors, [&] {
    all = final_saves(definitions, {scope, path, outline});
    Errors faults;
    for (const FinalSave& save : all)
      faults.attempt([&] { located(save.where, [&] { check_savable(save.file, save.saving); }); });
    faults.throw_if_any();
  });
  for (const FinalSave& save : all)
    files.add({.where = save.where, .paths = {save.file}, .sure = true, .from_command_line = save.from_command_line});
  return all;
}

void EndingChecks::print(const Expr& formula) const {
  doubts.attempt(errors,
                 [&] { try_lowering(*this, formula.where, [&](Lowering& lowering) { lowering.evaluate(formula); }); });
}

void EndingChecks::expectation(const ExpectationSpec& spec) const {
  std::optional<FileUse> use;
  const bool may_be_skipped = spec.when && doubts.is_unknown(*spec.when);
  const bool sound = doubts.attempt(errors, [&] {
    if (!applies(spec, scope, definitions.registry)) return;
    try_lowering(*this, spec.where, [&](Lowering& lowering) {
      lower_expectation(spec, lowering);
      const std::optional<std::string> path = spec.file ? known_path(*this, *spec.file) : std::nullopt;
      if (!path) return;
      const Value value = lowering.evaluate(spec.value);
      use = {.kind = FileUse::Kind::Expected,
             .where = spec.file->where,
             .paths = {*path},
             .sure = !may_be_skipped,
             .settings = {.header = spec.file_keys.header}};
      if (!doubts.shape(lowering.symbols)) use->arrays.push_back({value.type(), value.shape});
    });
  });
  if (sound && use) files.add(std::move(*use));
}

}  // namespace mudarun
