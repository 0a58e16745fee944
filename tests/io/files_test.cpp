#include "io/files.h"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "io/arrays.h"
#include "io/descriptor.h"
#include "io/leftovers.h"

using namespace mudarun;
using namespace mudarun::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

std::string text_of(std::string_view bytes) {
  const TempFolder folder;
  return read_text(folder.write("a", bytes), 100);
}

std::string text_error(std::string_view bytes) {
  const TempFolder folder;
  return error_of(folder, [&] { read_text(folder.write("a", bytes), 100); });
}

std::ptrdiff_t count_files(const TempFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

// As error_of, in a process of its own, which `work` may change for good or kill.
template <class Work>
std::string error_in_child(const TempFolder& folder, Work work) {
  const TempFolder mailbox;
  const io::Descriptor reply(creat((mailbox.path() / "reply").c_str(), 0600));
  const pid_t child = fork();
  if (child == 0) {
    const std::string error = error_of(folder, work);
    _exit(write(reply.number(), error.data(), error.size()) < 0 ? 1 : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? "killed" : mailbox.read("reply");
}

// Permissions do not bind root.
void drop_root() {
  constexpr uid_t kNobody = 65534;
  if (geteuid() == 0 && setuid(kNobody) != 0) _exit(1);
}

}  // namespace

TEST_CASE("text_is_utf8_with_plain_line_ends_however_it_was_saved") {
  CHECK(text_of("\uFEFF\u00E9\r\nb\rc\n\r") == "\u00E9\nb\nc\n\n");
  CHECK(text_of("\xFF\xFE\xE9\0\r\0\n\0\xAC\x20"s) == "\u00E9\n\u20AC");
  CHECK(text_of("\xFE\xFF\0\xE9\xD8\x3D\xDE\0"s) == "\u00E9\U0001F600");
}

TEST_CASE("text_that_cannot_be_read_says_why") {
  CHECK(text_error(std::string(100, 'x')) == "no error");
  CHECK(text_error(std::string(101, 'x')) == "exit 2: cannot read 'a': it is larger than the limit of 100 bytes");
  CHECK(text_error("\xFF\xFEx\0y"s) == "exit 2: cannot read 'a': its UTF-16 text is damaged at byte 4");
  CHECK(text_error("x\0y\0"s) == "exit 2: cannot read 'a': it holds zero bytes, so it is not UTF-8 text");
  const TempFolder folder;
  folder.write("plots/heat.yaml", "");
  CHECK(error_of(folder, [&] { read_text(folder.path() / "plots", 9); }) ==
        "exit 2: cannot read 'plots': it is a folder");
  CHECK(error_of(folder, [&] { read_text(folder.path() / "plots/haet.yaml", 9); }) ==
        "exit 2: cannot read 'plots/haet.yaml': No such file or directory; did you mean 'heat.yaml'?");
}

TEST_CASE("writing_makes_folders_keeps_permissions_and_follows_links") {
  const TempFolder folder;
  fs::create_symlink("new folder/caf\u00E9", folder.path() / "link");
  write_file(folder.path() / "link", "first");
  const fs::path file = folder.path() / "new folder/caf\u00E9";
  fs::permissions(file, fs::perms(0640));
  write_file(folder.path() / "link", "second");
  CHECK(folder.read(file) == "second");
  CHECK(fs::status(file).permissions() == fs::perms(0640));
  CHECK(fs::is_symlink(folder.path() / "link"));
}

TEST_CASE("writing_goes_straight_through_to_a_pipe_or_an_open_descriptor") {
  const TempFolder folder;
  const fs::path pipe = folder.path() / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const io::Descriptor reader(open(pipe.c_str(), O_RDONLY | O_NONBLOCK));
  write_file(pipe, "abc");
  std::string received(3, ' ');
  CHECK(read(reader.number(), received.data(), 3) == 3);
  CHECK(received == "abc");

  const io::Descriptor redirected(creat((folder.path() / "out").c_str(), 0600));
  for (const char* text : {"one ", "two"}) write_file(fmt::format("/dev/fd/{}", redirected.number()), text);
  CHECK(folder.read("out") == "one two");
}

TEST_CASE("an_unfinished_write_leaves_the_earlier_file_and_nothing_else") {
  const TempFolder folder;
  const fs::path file = folder.write("a", "earlier");
  const auto stopped_by = [&](auto stop) {
    return error_in_child(folder, [&] {
      write_file(file, [&](const Append& append) {
        append("half");
        stop(append);
      });
    });
  };
  CHECK(stopped_by([](const Append&) { fail({}, "no more"); }) == "exit 2: no more");
  CHECK(stopped_by([](const Append&) { Leftovers().abandon(); }) == "exit 130: interrupted");
  CHECK(stopped_by([](const Append& append) {
          const rlimit room = {1000, 1000};
          setrlimit(RLIMIT_FSIZE, &room);
          std::signal(SIGXFSZ, SIG_IGN);
          append(std::string(2000, 'x'));
        }) == "exit 3: cannot write 'a': File too large");
  CHECK(count_files(folder) == 1);

  CHECK(stopped_by([](const Append&) { std::raise(SIGKILL); }) == "killed");
  CHECK(folder.read("a") == "earlier");
  const bool has_nameless_files(io::Descriptor(open(folder.path().c_str(), O_TMPFILE | O_WRONLY, 0600)));
  CHECK(count_files(folder) == (has_nameless_files ? 1 : 2));
}

TEST_CASE("a_write_that_the_system_refuses_says_why") {
  const TempFolder folder;
  const auto error_writing = [&](const fs::path& name) {
    return error_in_child(folder, [&] {
      drop_root();
      write_file(folder.path() / name, "text");
    });
  };
  fs::permissions(folder.path(), fs::perms::all);
  fs::permissions(folder.write("kept", "earlier"), fs::perms(0444));
  mkdir((folder.path() / "closed").c_str(), 0555);
  fs::create_symlink("loop", folder.path() / "loop");
  CHECK(error_writing("kept") == "exit 3: cannot write 'kept': Permission denied");
  CHECK(error_writing("closed/a") == "exit 3: cannot write 'closed/a': Permission denied");
  CHECK(error_writing("closed/b/a") == "exit 3: cannot write 'closed/b/a': cannot make its folder: Permission denied");
  CHECK(error_writing("closed") == "exit 3: cannot write 'closed': it names a folder");
  CHECK(error_writing("loop") == "exit 3: cannot write 'loop': Too many levels of symbolic links");
  CHECK(error_writing("/dev/full") == "exit 3: cannot write '/dev/full': No space left on device");
}
