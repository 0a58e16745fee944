#include "formula/parser.h"
#include "fuzz/harness.h"

void mudarun::test::fuzz(std::string_view input) {
  const Source source("formula", std::string(input));
  const Text text{source.text(), {&source, 0}};
  switch (input.size() % 4) {
    case 0: parse_formula(text); break;
    case 1: parse_param(text); break;
    case 2: parse_statements(text); break;
    default: parse_template(text);
  }
}
