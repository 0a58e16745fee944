#include "compile/work_folder.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "compile/process.h"
#include "io/files.h"

namespace mudarun::compile {

namespace fs = std::filesystem;

WorkFolder::WorkFolder() {
  std::string parent = environment("TMPDIR");
  if (!parent.starts_with('/') || !is_plain_word(parent) || parent.find(',') != std::string::npos) parent = "/tmp";
  std::string name = parent + "/mudarun-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error(Status::RunFailed, fmt::format("cannot make a folder in {} to compile in: {}; set TMPDIR", parent,
                                               std::generic_category().message(errno)));
  }
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path WorkFolder::write(const fs::path& name, std::string_view contents) const {
  write_file(path_ / name, contents);
  return path_ / name;
}

}  // namespace mudarun::compile
