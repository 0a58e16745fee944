#include "base/log.h"
#include "cli/output.h"
#include "cli/workbench.h"

namespace mudarun {
namespace {

Status check(const FileOptions& options) {
  Workbench workbench(options, Workbench::Use::Reading);
  JsonOutput json(options.json);
  const std::unique_ptr<Model> model = workbench.read_model();
  log::info(
      fmt::format("{}: no errors found{}", options.file, model->first_cuda_node() ? "; it needs a GPU to run" : ""));
  if (json.wanted())
    json.write(
        fmt::format("{{\"version\": 1, \"ok\": true, \"needs_gpu\": {}}}\n", model->first_cuda_node().has_value()));
  return Status::Ok;
}

}  // namespace

Command check_command() {
  return {"check", "Find every error that can be found without running; needs no GPU",
          "mudarun check heat.yaml --set m=4096", [](CommandLine& line) {
            auto options = std::make_shared<FileOptions>();
            line.file_options(*options);
            return [options] { return check(*options); };
          }};
}

}  // namespace mudarun
