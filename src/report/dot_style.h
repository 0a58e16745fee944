#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// How things look in a drawing, and text as Graphviz must be given it.
namespace mudarun::dot {

inline constexpr std::string_view kGrey = "#6b7280";
inline constexpr std::string_view kReads = "#1d6fb8";
inline constexpr std::string_view kWrites = "#c2410c";

// The attributes that --style adds, by the kind of thing.
class Styles {
 public:
  // Each is KIND=NAME=VALUE,NAME=VALUE. Throws Status::BadInput.
  explicit Styles(const std::vector<std::string>& assignments = {});

  // Such as ` color="red"`, to go last in a list of attributes.
  std::string of(std::string_view kind) const;

 private:
  std::map<std::string, std::string, std::less<>> attributes_;
};

std::string_view fill_of(std::string_view kind);
// From white for no share of the time to red for all of it.
std::string fill_of(double share);

// These give pieces of HTML-like labels, in which any text stays as it is. Text too long to read is cut short.
std::string plain(std::string_view text);
std::string bold(std::string_view text);
std::string small(std::string_view text, std::string_view colour = kGrey);
// Lines, flush left.
std::string label(const std::vector<std::string>& lines);

}  // namespace mudarun::dot
