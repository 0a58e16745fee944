#include "io/work_folder.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "io/files.h"
#include "io/leftovers.h"
#include "io/process.h"

namespace mudarun {

namespace fs = std::filesystem;

WorkFolder::WorkFolder() {
  std::string parent = environment_variable("TMPDIR");
  if (!parent.starts_with('/') || !is_plain_word(parent) || parent.find(',') != std::string::npos) parent = "/tmp";
  std::string name = parent + "/mudarun-XXXXXX";
  Leftovers leftovers;
  leftovers.check_not_abandoned();
  if (mkdtemp(name.data()) == nullptr) {
    throw Error(Status::RunFailed, fmt::format("cannot make a folder to work in under {}: {}; set TMPDIR", parent,
                                               std::generic_category().message(errno)));
  }
  leftovers.add(path_ = name);
}

WorkFolder::~WorkFolder() { Leftovers().remove(path_); }

fs::path WorkFolder::write(const fs::path& name, std::string_view contents) const {
  write_file(path_ / name, contents);
  return path_ / name;
}

}  // namespace mudarun
