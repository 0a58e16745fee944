#include "base/view.h"

#include <fmt/core.h>

#include "base/text.h"

namespace mudarun {

Box whole_box(const Shape& shape) {
  Box box;
  box.reserve(shape.size());
  for (const std::int64_t extent : shape) box.push_back({0, extent});
  return box;
}

std::int64_t count_of(const Box& box) {
  std::int64_t count = 1;
  for (const Range range : box) count *= range.size();
  return count;
}

bool overlap(const Box& a, const Box& b) {
  return std::equal(a.begin(), a.end(), b.begin(), [](Range x, Range y) { return !x.meet(y).empty(); });
}

bool contains(const Box& outer, const Box& inner) {
  return std::equal(outer.begin(), outer.end(), inner.begin(), [](Range x, Range y) { return x.contains(y); });
}

Box bounding_box(const Box& a, const Box& b) {
  Box both = a;
  for (std::size_t axis = 0; axis < both.size(); ++axis) both[axis] = a[axis].join(b[axis]);
  return both;
}

void normalize(std::vector<Access>& accesses) {
  std::erase_if(accesses, [](const Access& access) { return count_of(access.box) == 0; });
  std::sort(accesses.begin(), accesses.end());
  accesses.erase(std::unique(accesses.begin(), accesses.end()), accesses.end());
}

bool conflict(const Access& a, const Access& b) {
  return a.buffer == b.buffer && (a.writes || b.writes) && overlap(a.box, b.box);
}

std::optional<BufferId> conflict(const std::vector<Access>& a, const std::vector<Access>& b) {
  auto first = b.begin();
  for (const Access& mine : a) {
    while (first != b.end() && first->buffer < mine.buffer) ++first;
    for (auto theirs = first; theirs != b.end() && theirs->buffer == mine.buffer; ++theirs) {
      if (conflict(mine, *theirs)) return mine.buffer;
    }
  }
  return std::nullopt;
}

std::string format_access(const Access& access, const Buffers& buffers) {
  const Buffer& buffer = buffers[access.buffer];
  if (buffer.role == Buffer::Role::Token || access.box == whole_box(buffer.shape)) return buffer.name;
  std::vector<std::string> axes;
  for (const Range range : access.box) {
    if (range.size() == buffer.shape[axes.size()]) {
      axes.emplace_back(":");
    } else {
      axes.push_back(range.size() == 1 ? std::to_string(range.low) : fmt::format("{}:{}", range.low, range.high));
    }
  }
  return fmt::format("{}[{}]", buffer.name, join(axes, ", "));
}

View View::whole(BufferId id, const Buffers& buffers) {
  const Shape& shape = buffers[id].shape;
  return {id, 0, shape, dense_strides(shape), whole_box(shape)};
}

bool View::dense() const {
  std::int64_t expected = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] > 1 && strides[axis] != expected) return count_of(shape) == 0;
    expected *= shape[axis];
  }
  return true;
}

}  // namespace mudarun
