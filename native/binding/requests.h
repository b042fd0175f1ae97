// JavaScript's requests as the engine's structs. src/native/addon.ts has their other side.
#pragma once

#include "../blocks/block.h"
#include "../jobs.h"
#include "arguments.h"

namespace residprobe {

// The size of a matrix, without its panels.
Weights readShape(const Arguments& matrix);
Packing readPacking(const Arguments& request, const Kernels& kernels);
Block readBlock(const Arguments& block, const Kernels& kernels);
Step readStep(const Arguments& request, const Block& block);
Projection readProjection(const Arguments& request, const Kernels& kernels);
Dense readDense(const Arguments& matrix);

}  // namespace residprobe
