#include "invocation/invocation.h"

#include <utility>

#include "backend/cpu/cpu_backend.h"
#include "base/limits.h"
#include "base/log.h"
#include "formula/parser.h"
#include "invocation/checkpoint.h"
#include "invocation/joining.h"
#include "io/files.h"

namespace mudarun {
namespace {

FoundGpu gpu_for(const DeviceChoice& choice, Invocation::Use use) {
  const bool wanted = choice.kind == DeviceChoice::Kind::Cuda ||
                      (choice.kind == DeviceChoice::Kind::Auto && use != Invocation::Use::Reading);
  return wanted ? find_gpu(choice.index) : FoundGpu{};
}

DeviceChoice device_for(const FileOptions& options, const Team* team) {
  DeviceChoice choice = parse_device(options.device);
  if (team != nullptr && choice.kind != DeviceChoice::Kind::Cpu && !choice.has_index)
    choice.index = team->local_rank() % std::max(count_gpus(), 1);
  return choice;
}

}  // namespace

Invocation::Invocation(const FileOptions& options, Use use, const char* text)
    : options_(options),
      text_(text != nullptr ? text : read_text(options.file, limits::kFileBytes)),
      team_(use == Use::Sharing ? join_if_split(options, text_) : nullptr),
      choice_(device_for(options, team_)),
      gpu_(gpu_for(choice_, use)),
      for_cpu_(use == Use::Reading ? choice_.kind == DeviceChoice::Kind::Cpu : !gpu_.machine),
      compiler_(gpu_.machine.value_or(Machine{}).architecture) {
  log::set_level(speaks() ? options.loudness() : log::Level::Quiet);
  options.mode_or(Mode::Graph);
  if (options.ranks < 1 || options.ranks > limits::kShownRanks)
    fail({}, "--ranks takes a count from 1 to {}, not {}", limits::kShownRanks, options.ranks);
  if (team_ != nullptr) require_same(*team_, gpu_.machine ? "cuda" : "cpu", "devices, a GPU and the CPU");
}

Machine Invocation::machine() const {
  Machine machine = gpu_.machine.value_or(Machine{});
  machine.ranks = team_ != nullptr ? team_->ranks() : Ranks{options_.ranks, options_.ranks / 2};
  machine.ranks.overlap = !for_cpu_;
  // One core would take all that a cluster shares out.
  if (for_cpu_) machine.largest_cluster = 1;
  return machine;
}

std::unique_ptr<Model> Invocation::read_model(const std::vector<std::string>& swept) {
  return check(read_document(swept));
}

std::unique_ptr<Document> Invocation::read_document(const std::vector<std::string>& swept) const {
  std::unique_ptr<Document> document = parse_document(options_.file, text_);
  for (const std::string& assignment : options_.sets) set_param(*document, assignment);
  for (const std::string& assignment : swept) set_param(*document, assignment, "--sweep");
  for (const std::string& assignment : options_.loads) load_buffer(*document, assignment);
  load_checkpoints(*document);
  for (const std::string& assignment : options_.saves) save_buffer(*document, assignment);
  return document;
}

std::unique_ptr<Model> Invocation::check(std::unique_ptr<Document> document) {
  std::vector<Expr> prints;
  for (const std::string& formula : options_.prints)
    prints.push_back(parse_formula(document->add_text("--print", formula)));
  return std::make_unique<Model>(std::move(document), registered_builtins(), compiler_, machine(), std::move(prints),
                                 speaks() ? out_dir_ : std::nullopt);
}

std::unique_ptr<Backend> Invocation::make_backend() {
  std::unique_ptr<Backend> backend = make_own_backend();
  if (team_ != nullptr) backend->join(*team_);
  return backend;
}

std::unique_ptr<Backend> Invocation::make_own_backend() {
  if (gpu_.machine) return make_cuda_backend(choice_.index, compiler_);
  if (choice_.kind == DeviceChoice::Kind::Cuda)
    throw Error(Status::NeedsGpu, "--device asks for a GPU, but " + gpu_.description);
  if (choice_.kind == DeviceChoice::Kind::Auto && !std::exchange(explained_, true))
    log::info("running on the CPU: " + gpu_.description);
  return std::make_unique<CpuBackend>(compiler_);
}

}  // namespace mudarun
