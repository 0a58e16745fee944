#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/devices.h"
#include "invocation/command_line.h"
#include "script/model.h"
#include "team/team.h"

namespace mudarun {

// The device and compiler that a command's options ask for, and the file read for them.
class Invocation {
 public:
  enum class Use : std::uint8_t {
    Reading,  // plans are for an H100 unless --device names a GPU, and the driver is left alone
    Running,
    Sharing,  // running, with the other ranks that a launcher has started if the file splits a buffer
  };

  // Also sets how much is logged. `text` stands in for the file, which then only gives it a name.
  Invocation(const FileOptions& options, Use use, const char* text = nullptr);

  // From now on, checking a file also looks at the data files that its run would read, and write under `out_dir`.
  void check_files_under(std::filesystem::path out_dir) { out_dir_ = std::move(out_dir); }
  // Reads and checks the file. `swept` are PARAM=VALUE, and are applied after --set.
  std::unique_ptr<Model> read_model(const std::vector<std::string>& swept = {});
  // The two halves of read_model, between which the document may be changed.
  std::unique_ptr<Document> read_document(const std::vector<std::string>& swept = {}) const;
  std::unique_ptr<Model> check(std::unique_ptr<Document> document);
  // The number of the GPU that a run takes, if it takes one.
  std::optional<int> gpu() const { return gpu_.machine ? std::optional(choice_.index) : std::nullopt; }
  // Null in one process.
  Team* team() const { return team_; }
  // Whether this process is the one that prints and reports.
  bool speaks() const { return team_ == nullptr || team_->speaks(); }
  // Throws Status::NeedsGpu if --device asks for one and there is none.
  std::unique_ptr<Backend> make_backend();

 private:
  Machine machine() const;
  std::unique_ptr<Backend> make_own_backend();

  const FileOptions& options_;
  std::string text_;
  Team* team_;
  DeviceChoice choice_;
  FoundGpu gpu_;
  bool for_cpu_;  // whether plans are made to run there
  Compiler compiler_;
  std::optional<std::filesystem::path> out_dir_;
  bool explained_ = false;
};

}  // namespace mudarun
