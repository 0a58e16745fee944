#include "measure/silence.h"

#include <fcntl.h>

namespace mudarun {
namespace {

bool may_read_back(const Document& document) {
  bool saves = std::any_of(document.buffers.begin(), document.buffers.end(),
                           [](const BufferSpec& buffer) { return !buffer.saves.empty(); });
  bool loads = std::any_of(document.expectations.begin(), document.expectations.end(),
                           [](const ExpectationSpec& expectation) { return expectation.file.has_value(); });
  for_each_node(document, [&](const NodeSpec& node) {
    saves = saves || node.kind == NodeKind::Save;
    loads = loads || node.kind == NodeKind::Load;
  });
  return saves && loads;
}

}  // namespace

Silence::Silence(const Document& document)
    : diversion_(io::Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC)).number()) {
  if (may_read_back(document)) stash_.emplace();
}

}  // namespace mudarun
