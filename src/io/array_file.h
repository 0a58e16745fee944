#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "base/array.h"

// Arrays in .npy, .csv, .tsv, .png and .bin files, told apart by their extension. Errors name the file and have no
// place: the caller adds the one in the graph file.
namespace mudarun {

// What the graph file states about an array. A raw file needs both.
struct Stated {
  std::optional<Type> type;
  std::optional<Shape> shape;
};

// A file that has been opened and checked: it holds as much data as its shape says.
class ArrayFile {
 public:
  // Takes the next whole elements, in row-major order.
  using Sink = std::function<void(std::span<const std::byte>)>;

  virtual ~ArrayFile() = default;

  // The stated type, or else the file's own.
  virtual Type type() const = 0;
  virtual const Shape& shape() const = 0;
  // Hands over all elements as type(), a few MiB at a time.
  virtual void read(const Sink& sink) const = 0;

  // Reads into memory of type() and shape().
  void read_into(std::byte* data) const;
};

// Throws Status::BadInput for a missing or damaged file, and for one whose shape is not the stated one.
std::unique_ptr<ArrayFile> open_array(const std::filesystem::path& path, const Stated& stated);

// Throws Status::BadInput if the path's format cannot hold such an array.
void check_savable(const std::filesystem::path& path, Type type, const Shape& shape);

// Writes the file whole or not at all. Throws Status::RunFailed if the system refuses.
void save_array(const std::filesystem::path& path, const ArrayRef& array);

}  // namespace mudarun
