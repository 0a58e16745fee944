#include <zip.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <future>

#include "base/text.h"
#include "io/format.h"
#include "io/library_names.h"
#include "io/shared_library.h"
#include "io/zip_file.h"

namespace mudarun::io {
namespace {

namespace fs = std::filesystem;

struct Libzip {
  SharedLibrary library{kLibzip.file, kLibzip.package, ".npz"};
  MUDARUN_SYMBOL(open, zip_open);
  MUDARUN_SYMBOL(discard, zip_discard);
  MUDARUN_SYMBOL(count, zip_get_num_entries);
  MUDARUN_SYMBOL(name, zip_get_name);
  MUDARUN_SYMBOL(describe, zip_stat_index);
  MUDARUN_SYMBOL(archive_error, zip_strerror);
  MUDARUN_SYMBOL(open_member, zip_fopen_index);
  MUDARUN_SYMBOL(seek, zip_fseek);
  MUDARUN_SYMBOL(read, zip_fread);
  MUDARUN_SYMBOL(close_member, zip_fclose);
  MUDARUN_SYMBOL(member_error, zip_file_strerror);
};

const Libzip& libzip() {
  static const Libzip kLoaded;
  return kLoaded;
}

// libzip checks a stored member's checksum only if it is read from its start with no seek, and slowly. This class
// checks every member itself.
class Member final : public ByteSource {
 public:
  Member(const fs::path& shown, std::shared_ptr<zip> archive, const zip_stat_t& entry)
      : ByteSource(shown), archive_(std::move(archive)), entry_(entry) {}

  std::int64_t size_bytes() const override { return static_cast<std::int64_t>(entry_.size); }

  void read_at(std::int64_t offset, std::span<std::byte> into) const override {
    if (!stream_ || offset != position_) move_to(offset);
    read_next(into);
    // An archive may have thousands of members whose headers have been read, so no stream stays open after one.
    if (position_ < kHeaderBytes) stream_.reset();
  }

  void finish_reading() const override {
    if (checked_ < size_bytes()) {
      move_to(checked_);
      skip_to(size_bytes());
    }
    stream_.reset();
    if (checksum_ != entry_.crc) cannot_read(path(), "it is damaged: it fails its checksum");
  }

 private:
  static constexpr std::int64_t kHeaderBytes = 1024;
  static constexpr std::int64_t kPieces = 8;

  void move_to(std::int64_t offset) const {
    if (!stream_ || offset < position_) {
      stream_ = {libzip().open_member(archive_.get(), entry_.index, 0), libzip().close_member};
      if (!stream_) cannot_read(path(), "it is damaged: {}", libzip().archive_error(archive_.get()));
      position_ = 0;
    }
    if (entry_.comp_method != ZIP_CM_STORE) return skip_to(offset);
    if (libzip().seek(stream_.get(), offset, SEEK_SET) != 0) damaged();
    position_ = offset;
  }

  void skip_to(std::int64_t offset) const {
    std::vector<std::byte> skipped(std::min(offset - position_, kChunkBytes));
    while (position_ < offset) read_next(std::span(skipped).first(std::min(offset - position_, kChunkBytes)));
  }

  // Takes `into` piece by piece, so that another thread can check one piece while the next is being read.
  void read_next(std::span<std::byte> into) const {
    const std::int64_t size = std::ssize(into);
    const std::int64_t unchecked = position_ <= checked_ ? std::min(checked_ - position_, size) : size;
    const auto piece = [&](std::int64_t number, std::int64_t least) {
      const std::int64_t end = size * (number + 1) / kPieces;
      return into.first(end).subspan(std::min(std::max(size * number / kPieces, least), end));
    };
    std::array<std::promise<void>, kPieces> arrivals;
    std::future<void> checking = std::async(size >= kChunkBytes ? std::launch::async : std::launch::deferred, [&] {
      for (std::int64_t number = 0; number < kPieces; ++number) {
        arrivals[number].get_future().wait();
        checksum_ = add_to_checksum(checksum_, piece(number, unchecked));
      }
    });
    zip_int64_t got = 0;
    for (std::int64_t number = 0; number < kPieces; ++number) {
      const std::span<std::byte> part = piece(number, 0);
      const zip_int64_t more = got < 0 ? 0 : libzip().read(stream_.get(), part.data(), part.size());
      got = more < 0 ? more : got + more;
      arrivals[number].set_value();
    }
    checking.get();
    if (got < 0) damaged();
    if (got < size) cannot_read(path(), "it is cut short: it holds less than its entry claims");
    checked_ += size - unchecked;
    position_ += size;
  }

  [[noreturn]] void damaged() const { cannot_read(path(), "it is damaged: {}", libzip().member_error(stream_.get())); }

  std::shared_ptr<zip> archive_;
  zip_stat_t entry_;
  mutable std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream_{nullptr, nullptr};
  mutable std::int64_t position_ = 0;
  // The checksum of the bytes before `checked_`.
  mutable std::uint32_t checksum_ = 0;
  mutable std::int64_t checked_ = 0;
};

}  // namespace

ZipReader::ZipReader(fs::path path) : path_(std::move(path)) {
  const InputFile file(path_);
  size_bytes_ = file.size_bytes();
  const std::string start = file.bytes_at(0, std::min<std::int64_t>(size_bytes_, 2));
  if (start.empty()) cannot_read(path_, "it is empty");
  if (start == "\x93N") cannot_read(path_, "it is a .npy file; rename it to end in .npy");
  if (start != "PK") cannot_read(path_, "it is not a zip archive");
  int code = 0;
  zip* opened = libzip().open(path_.c_str(), ZIP_RDONLY, &code);
  if (code == ZIP_ER_MEMORY) cannot_read(path_, "it is damaged: its directory claims more than memory can hold");
  if (opened == nullptr) cannot_read(path_, "it is cut short or damaged: the directory at its end cannot be read");
  archive_ = {opened, libzip().discard};
}

std::vector<std::string> ZipReader::names() const {
  std::vector<std::string> all(libzip().count(archive_.get(), 0));
  for (std::size_t index = 0; index < all.size(); ++index) {
    const char* name = libzip().name(archive_.get(), index, 0);
    if (name == nullptr) cannot_read(path_, "it is damaged: {}", libzip().archive_error(archive_.get()));
    all[index] = name;
  }
  return all;
}

std::shared_ptr<const ByteSource> ZipReader::open(std::size_t index, const fs::path& shown) const {
  constexpr std::uint64_t kBestCompression = 1032;
  zip_stat_t entry{};
  if (libzip().describe(archive_.get(), index, 0, &entry) != 0)
    cannot_read(shown, "it is damaged: {}", libzip().archive_error(archive_.get()));
  if (entry.encryption_method != ZIP_EM_NONE) cannot_read(shown, "it is encrypted; unzip it with its password first");
  const bool stored = entry.comp_method == ZIP_CM_STORE;
  if (!stored && entry.comp_method != ZIP_CM_DEFLATE)
    cannot_read(shown, "it is compressed with zip's method {}; save it with savez or savez_compressed",
                entry.comp_method);
  const std::uint64_t held = std::min<std::uint64_t>(entry.comp_size, size_bytes_);
  if (held < entry.comp_size || entry.size > held * (stored ? 1 : kBestCompression)) {
    cannot_read(shown, "it is damaged: its entry claims {} bytes, more than the archive's {} can hold",
                std::max(entry.size, entry.comp_size), format_bytes(size_bytes_));
  }
  return std::make_shared<Member>(shown, archive_, entry);
}

}  // namespace mudarun::io
