// The types that weights may be stored in: F32, and each that ggml can turn into floats.
#pragma once

#include <ggml.h>

#include <cctype>
#include <cstring>
#include <string>
#include <vector>

#include "../kernels/kernels.h"

namespace residprobe {

struct StoredType {
  std::string name;  // ggml's, in capitals
  Dtype dtype;
  int blockValues;  // a row is a whole number of blocks
  int blockBytes;
  ToFloats toFloats;
};

inline void copyFloats(const void* values, float* floats, int64_t count) {
  std::memcpy(floats, values, count * sizeof(float));
}

inline const std::vector<StoredType>& storedTypes() {
  static const std::vector<StoredType> types = [] {
    std::vector<StoredType> found = {{"F32", Dtype::f32, 1, sizeof(float), copyFloats}};
    for (int type = 0; type < GGML_TYPE_COUNT; type++) {
      const ggml_type_traits& traits = *ggml_get_type_traits(ggml_type(type));
      if (!traits.to_float) continue;
      std::string name = traits.type_name;
      for (char& letter : name) letter = char(std::toupper(letter));
      const Dtype dtype = type == GGML_TYPE_F16    ? Dtype::f16
                          : type == GGML_TYPE_BF16 ? Dtype::bf16
                                                   : Dtype::quantized;
      found.push_back({name, dtype, int(traits.blck_size), int(traits.type_size), traits.to_float});
    }
    return found;
  }();
  return types;
}

}  // namespace residprobe
