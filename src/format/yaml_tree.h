#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "base/source.h"

namespace mudarun {

// YAML with aliases and merge keys resolved, keys unique and sizes within the limits.
struct YamlNode {
  enum class Kind : std::uint8_t { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  bool in_braces = false;  // a list or map written in flow style
  int height = 0;
  Text text;
  std::vector<const YamlNode*> items{};  // a map's are key, value, key, value
  // With aliases expanded: about how many bytes it would take to write, and how many maps stand in its lists.
  std::int64_t weight = 0;
  std::int64_t listed_maps = 0;

  Location where() const { return text.where; }
  std::size_t pairs() const { return items.size() / 2; }
  const Text& key(std::size_t pair) const { return items[2 * pair]->text; }
  const YamlNode& value(std::size_t pair) const { return *items[2 * pair + 1]; }
};

class YamlTree {
 public:
  explicit YamlTree(const Source& source);
  const YamlNode& root() const { return *root_; }

 private:
  std::deque<YamlNode> nodes_;
  const YamlNode* root_ = nullptr;
};

}  // namespace mudarun
