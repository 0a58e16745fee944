#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <set>

#include "codegen/kernel_writer.h"
#include "schedule/tuning.h"

namespace mudarun {
namespace {

// A body taken apart: one more piece of text than it has marked numbers.
struct Pattern {
  std::vector<std::string_view> pieces;
  std::vector<std::int64_t> numbers;
};

Pattern pattern_of(std::string_view body) {
  Pattern pattern;
  for (std::size_t mark = 0; (mark = body.find(KernelSource::kMark)) != std::string_view::npos;) {
    const std::size_t end = body.find(KernelSource::kMark, mark + 1);
    pattern.pieces.push_back(body.substr(0, mark));
    pattern.numbers.push_back(std::stoll(std::string(body.substr(mark + 1, end - mark - 1))));
    body.remove_prefix(end + 1);
  }
  pattern.pieces.push_back(body);
  return pattern;
}

struct Member {
  GeneratedKernel* kernel;
  Pattern pattern;
};

// Kernels whose sources are the same but for their marked numbers.
void share_text(const std::vector<Member>& family) {
  const Pattern& pattern = family.front().pattern;
  KernelSource source = family.front().kernel->source;
  source.body = pattern.pieces.front();
  // The new parameters, each by its values in all the kernels.
  std::map<std::vector<std::int64_t>, std::string> names;
  std::vector<std::pair<Type, const std::vector<std::int64_t>*>> added;
  for (std::size_t at = 0; at < pattern.numbers.size(); ++at) {
    std::vector<std::int64_t> values;
    values.reserve(family.size());
    for (const Member& member : family) values.push_back(member.pattern.numbers[at]);
    const auto [least, most] = std::ranges::minmax(values);
    if (least == most) {
      source.body += std::to_string(least);
    } else {
      const auto [known, fresh] = names.emplace(std::move(values), fmt::format("n{}", names.size()));
      if (fresh) {
        const Type type = fits_int(std::max(-least, most)) ? Type::I32 : Type::I64;
        source.signature += fmt::format(", {} {}", name_of(type), known->second);
        added.emplace_back(type, &known->first);
      }
      source.body += known->second;
    }
    source.body += pattern.pieces[at + 1];
  }
  GeneratedKernel shared{.name = {}, .text = {}, .parameters = {}, .geometry = {}, .source = std::move(source)};
  if (family.front().kernel->parameters.size() + added.size() > tuning::kMostSharingParameters) return;
  write_text(shared);
  for (std::size_t at = 0; at < family.size(); ++at) {
    GeneratedKernel& kernel = *family[at].kernel;
    for (const auto& [type, values] : added) kernel.parameters.push_back({.value = Scalar::of((*values)[at]).to(type)});
    std::tie(kernel.name, kernel.text, kernel.source) = std::tie(shared.name, shared.text, shared.source);
  }
}

}  // namespace

void write_text(GeneratedKernel& kernel) {
  const KernelSource& source = kernel.source;
  std::string rest = fmt::format("({}) {{\n{}}}\n", source.signature, source.body);
  std::erase(rest, KernelSource::kMark);
  const XXH128_hash_t hash = XXH3_128bits((source.attributes + rest).data(), source.attributes.size() + rest.size());
  kernel.name = fmt::format("formula_{:016x}{:08x}", hash.low64, hash.high64 >> 32U);
  kernel.text = fmt::format("extern \"C\" __global__ void {} {}{}", source.attributes, kernel.name, rest);
}

void share_texts(std::span<GeneratedKernel* const> kernels) {
  using Key = std::tuple<std::string, std::string, std::vector<std::string_view>>;
  std::map<Key, std::vector<Member>> by_pattern;
  for (GeneratedKernel* kernel : kernels) {
    Pattern pattern = pattern_of(kernel->source.body);
    by_pattern[{kernel->source.attributes, kernel->source.signature, pattern.pieces}].push_back({kernel, pattern});
  }
  // The keys point into the bodies, so the map is not searched once those begin to change.
  for (const auto& [key, family] : by_pattern) {
    std::set<std::string_view> texts;
    for (const Member& member : family) texts.insert(member.kernel->name);
    if (texts.size() >= tuning::kFewestSharingTexts) share_text(family);
  }
}

}  // namespace mudarun
