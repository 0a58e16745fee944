#include "report/verify_report.h"

#include <cmath>

#include "base/text.h"
#include "report/json.h"

namespace mudarun {
namespace {

std::string message_of(const Difference& difference) {
  const Mismatch& mismatch = difference.mismatch;
  return fmt::format("node {} {}: {}{} is {}, not {}{}", quote(difference.node.name), difference.cause,
                     difference.buffer, mismatch.index.empty() ? "" : format_shape(mismatch.index),
                     format_scalar(mismatch.value), format_scalar(mismatch.expected),
                     mismatch.count > 1 ? fmt::format(" ({} elements differ)", mismatch.count) : "");
}

// JSON has no NaN or infinity, so those are texts.
Json scalar_json(Scalar value) {
  const std::string text = format_scalar(value);
  return std::isfinite(value.as_double()) ? Json::parse(text) : Json(text);
}

}  // namespace

std::string verify_text(const VerifyReport& report) {
  std::string text;
  for (const Difference& difference : report.differences)
    text += difference.node.where.annotate(message_of(difference)) + "\n";
  if (!report.failure.empty()) text += report.failure + "\n";
  return report.ok() ? fmt::format("ok: {} runs agree with the serial one\n", report.runs) : text;
}

std::string verify_json(const VerifyReport& report, const std::string& device) {
  Json json = json_report();
  json["device"] = device;
  json["ok"] = report.ok();
  json["runs"] = report.runs;
  json["differences"] = Json::array();
  for (const Difference& difference : report.differences) {
    json["differences"].push_back({{"mode", difference.mode},
                                   {"node", difference.node.name},
                                   {"buffer", difference.buffer},
                                   {"index", difference.mismatch.index},
                                   {"value", scalar_json(difference.mismatch.value)},
                                   {"expected", scalar_json(difference.mismatch.expected)},
                                   {"count", difference.mismatch.count},
                                   {"message", message_of(difference)}});
  }
  if (!report.failure.empty()) json["failure"] = report.failure;
  json["notes"] = report.notes;
  return json_text(json);
}

}  // namespace mudarun
