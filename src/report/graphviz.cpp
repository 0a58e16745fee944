#include "report/graphviz.h"

#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "io/files.h"
#include "io/process.h"
#include "io/work_folder.h"

namespace mudarun {

DrawingFile::DrawingFile(std::filesystem::path path)
    : path_(std::move(path)), format_(lower_case(path_.extension().string())) {
  if (format_ == ".dot" || format_ == ".gv") return;
  if (format_ != ".svg" && format_ != ".png" && format_ != ".pdf")
    fail({}, "cannot draw to {}: the name must end in .dot, .svg, .png or .pdf", quote(path_.string()));
  graphviz_ = find_program("dot");
  if (!graphviz_.empty()) return;
  throw Error(Status::RunFailed,
              fmt::format("drawing {} needs Graphviz, and there is no 'dot' on the PATH; install the package "
                          "graphviz, or write a .dot file",
                          quote(path_.string())));
}

void DrawingFile::write(const std::string& dot) const {
  if (graphviz_.empty()) return write_file(path_, dot);
  const WorkFolder folder;
  folder.write("graph.dot", dot);
  const Finished outcome = run_program({graphviz_.string(), "-T" + format_.substr(1), "-opicture", "graph.dot"},
                                       folder.path(), folder.path());
  const std::optional<std::string> picture = read_bytes(folder.path() / "picture");
  if (!outcome.ok || !picture) {
    throw Error(Status::RunFailed,
                fmt::format("Graphviz could not draw {}:\n{}", quote(path_.string()), trim(outcome.log)));
  }
  if (!trim(outcome.log).empty()) log::warn(fmt::format("Graphviz says: {}", trim(outcome.log)));
  write_file(path_, *picture);
}

}  // namespace mudarun
