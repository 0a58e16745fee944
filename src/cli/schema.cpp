#include "report/schema.h"

#include "cli/command.h"
#include "cli/output.h"

namespace mudarun {
namespace {

Status print_schema() {
  write_result(schema_text());
  return Status::Ok;
}

}  // namespace

Command schema_command() {
  return {"schema", "Print a JSON Schema of graph files, for editors", "mudarun schema > mudarun.schema.json",
          [](CommandLine&) { return print_schema; }};
}

}  // namespace mudarun
