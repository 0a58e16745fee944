#include "measure/silence.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace mudarun {
namespace {

bool may_read_back(const Document& document) {
  bool saves = std::any_of(document.buffers.begin(), document.buffers.end(),
                           [](const BufferSpec& buffer) { return !buffer.saves.empty(); });
  bool loads = std::any_of(document.expectations.begin(), document.expectations.end(),
                           [](const ExpectationSpec& expectation) { return expectation.file.has_value(); });
  const auto note = [&](const NodeSpec& node) {
    saves = saves || node.kind == NodeKind::Save;
    loads = loads || node.kind == NodeKind::Load;
  };
  for_each_node(document.script, note);
  for (const GraphSpec& graph : document.graphs) for_each_node(graph.nodes, note);
  return saves && loads;
}

}  // namespace

Silence::Silence(const Document& document) {
  if (may_read_back(document)) stash_.emplace();
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (nowhere < 0) return;
  static_cast<void>(std::fflush(stdout));
  saved_stdout_ = dup(STDOUT_FILENO);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);
}

Silence::~Silence() {
  if (saved_stdout_ < 0) return;
  static_cast<void>(std::fflush(stdout));
  dup2(saved_stdout_, STDOUT_FILENO);
  close(saved_stdout_);
}

}  // namespace mudarun
