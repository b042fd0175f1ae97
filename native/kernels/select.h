#pragma once

#include <vector>

#include "kernels.h"

namespace residprobe {

// The levels that this CPU can run, fastest first.
std::vector<const Kernels*> supportedKernels();

}  // namespace residprobe
