// Checked access to the fields of a JavaScript object. Every wrong value becomes an exception here,
// because a wrong size further in would abort the process.
#pragma once

#include <napi.h>

#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace residprobe {

// Keeps arrays alive while another thread works on them.
using Pins = std::vector<Napi::ObjectReference>;

class Arguments {
 public:
  Arguments(Napi::Value value, std::string name, Pins* pins) : name_(std::move(name)), pins_(pins) {
    if (!value.IsObject()) throw Napi::TypeError::New(value.Env(), name_ + " must be an object.");
    object_ = value.As<Napi::Object>();
  }

  bool has(const char* key) const { return !object_.Get(key).IsUndefined(); }
  bool flag(const char* key) const { return object_.Get(key).ToBoolean(); }
  Arguments object(const char* key) const { return {object_.Get(key), key, pins_}; }

  double number(const char* key) const {
    const Napi::Value value = object_.Get(key);
    require(value.IsNumber(), key, "a number");
    return value.As<Napi::Number>().DoubleValue();
  }

  int integer(const char* key, int min, int max) const {
    const double value = number(key);
    if (!(value >= min && value <= max && value == std::floor(value))) {
      fail(key, "a whole number from " + std::to_string(min) + " to " + std::to_string(max));
    }
    return int(value);
  }

  template <class Value>
  Value choice(const char* key, const std::vector<std::pair<const char*, Value>>& choices) const {
    const Napi::Value value = object_.Get(key);
    const std::string chosen = value.IsString() ? value.As<Napi::String>().Utf8Value() : "";
    std::string names;
    for (const auto& [name, meaning] : choices) {
      if (chosen == name) return meaning;
      names += std::string(" ") + name;
    }
    fail(key, "one of" + names);
  }

  // A typed array of at least `length` elements. Lengths are doubles, so products cannot wrap.
  template <class Element>
  std::span<Element> array(const char* key, double length = 0) const {
    const Napi::Value value = object_.Get(key);
    require(value.IsTypedArray() &&
                value.As<Napi::TypedArray>().TypedArrayType() == arrayType(Element{}),
            key, "a typed array of the right kind");
    auto array = value.As<Napi::TypedArrayOf<Element>>();
    if (double(array.ElementLength()) < length) fail(key, "a longer array");
    if (pins_) pins_->push_back(Napi::Persistent(value.As<Napi::Object>()));
    return {array.Data(), array.ElementLength()};
  }

  template <class Element>
  Element* optionalArray(const char* key, double length) const {
    return has(key) ? array<Element>(key, length).data() : nullptr;
  }

  void require(bool holds, const char* key, const char* expected) const {
    if (!holds) fail(key, expected);
  }

 private:
  static napi_typedarray_type arrayType(uint8_t) { return napi_uint8_array; }
  static napi_typedarray_type arrayType(int32_t) { return napi_int32_array; }
  static napi_typedarray_type arrayType(float) { return napi_float32_array; }
  static napi_typedarray_type arrayType(double) { return napi_float64_array; }

  [[noreturn]] void fail(const char* key, const std::string& expected) const {
    throw Napi::TypeError::New(object_.Env(), name_ + "." + key + " must be " + expected + ".");
  }

  Napi::Object object_;
  std::string name_;
  Pins* pins_;
};

}  // namespace residprobe
