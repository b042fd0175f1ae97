// The kernels for one CPU level. The build compiles this file once for each, with its own flags.
#include "attention.h"
#include "dense.h"
#include "product.h"

namespace residprobe {

extern const Kernels LEVEL_TABLE = {
    .name = LEVEL_NAME,
    .lanes = kLanes,
    .tileRows = kTileRows,
    .panelWidth = kPanelWidth,
    .panelBytes = panelBytes,
    .tileBytes = tileBytes,
    .scratchBytes = scratchBytes,
    .packPanel = packPanel,
    .packRow = packRow,
    .multiply = multiply,
    .normalize = normalize,
    .activate = activate,
    .softCap = softCap,
    .logSoftmax = logSoftmax,
    .expSum = expSum,
    .topK = topK,
    .attend = attend,
    .addProduct = addProduct,
};

}  // namespace residprobe
