#pragma once

namespace mudarun::test {

// Ends the process with status 77, which CTest reports as a skip, unless there is a GPU. Call it first in every test
// of the suite "gpu".
void require_gpu();

}  // namespace mudarun::test
