#include "format/document.h"
#include "fuzz/harness.h"

void mudarun::test::fuzz(std::string_view input) { parse_document("input.yaml", std::string(input)); }
