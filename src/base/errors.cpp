#include "base/errors.h"

#include <algorithm>

#include "base/log.h"

namespace mudarun {

void Errors::add(const Error& error) {
  if (error.status() == Status::Interrupted) throw error;
  for (const Error& each : error.each()) {
    const auto is_same = [&](const Error& known) {
      return known.where().source == each.where().source && known.where().offset == each.where().offset &&
             (each.where().source != nullptr || known.message() == each.message());
    };
    if (std::none_of(all_.begin(), all_.end(), is_same)) all_.push_back(each);
    if (all_.size() == most_) throw_if_any();
  }
}

void Errors::throw_if_any() const {
  if (all_.empty()) return;
  std::vector<Error> sorted = all_;
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Error& a, const Error& b) { return id_of(a.where()) < id_of(b.where()); });
  throw Error::of_all(std::move(sorted));
}

void warn_of_possible(const Error& error) {
  log::warn(error.where().annotate("if this runs, it will fail: " + error.message()));
}

}  // namespace mudarun
