// The addon's entry. JavaScript owns the weights and activations; an Engine computes on them.
#include "requests.h"

#ifdef __linux__
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace residprobe {
namespace {

constexpr int kMaxThreads = 1 << 12;

// An engine, and whether a call is running on it. That call keeps it alive past `dispose`.
struct Shared {
  Shared(const Kernels& kernels, int threads) : engine(kernels, threads) {}
  Engine engine;
  bool isBusy = false;
};

class EngineWorker : public Napi::AsyncWorker {
 public:
  EngineWorker(Napi::Env env, std::shared_ptr<Shared> shared, Pins pins,
               std::function<void(Engine&)> work)
      : AsyncWorker(env, "residprobe"),
        deferred(Napi::Promise::Deferred::New(env)),
        shared_(std::move(shared)),
        pins_(std::move(pins)),
        work_(std::move(work)) {
    shared_->isBusy = true;
  }

  Napi::Promise::Deferred deferred;

 private:
  void Execute() override { work_(shared_->engine); }

  void OnOK() override {
    shared_->isBusy = false;
    deferred.Resolve(Env().Undefined());
  }

  void OnError(const Napi::Error& error) override {
    shared_->isBusy = false;
    deferred.Reject(error.Value());
  }

  std::shared_ptr<Shared> shared_;
  Pins pins_;
  std::function<void(Engine&)> work_;
};

class EngineObject : public Napi::ObjectWrap<EngineObject> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Engine",
                       {InstanceMethod("packedBytes", &EngineObject::packedSize),
                        InstanceMethod("pack", &EngineObject::startPack),
                        InstanceMethod("forward", &EngineObject::startForward),
                        InstanceMethod("project", &EngineObject::startProject),
                        InstanceMethod("addProduct", &EngineObject::addProductNow),
                        InstanceMethod("cancel", &EngineObject::cancel),
                        InstanceMethod("dispose", &EngineObject::dispose)});
  }

  explicit EngineObject(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    const Arguments options(info[0], "options", nullptr);
    std::vector<std::pair<const char*, const Kernels*>> levels;
    for (const Kernels* level : supportedKernels()) levels.emplace_back(level->name, level);
    kernels_ = options.choice("level", levels);
    shared_ = std::make_shared<Shared>(*kernels_, options.integer("threads", 1, kMaxThreads));
  }

 private:
  Engine& idleEngine() {
    if (!shared_) throw Napi::Error::New(Env(), "The engine has been disposed of.");
    if (shared_->isBusy) throw Napi::Error::New(Env(), "The engine is busy.");
    shared_->engine.cancelled = false;
    return shared_->engine;
  }

  Napi::Value start(Pins& pins, std::function<void(Engine&)> work) {
    idleEngine();
    auto* worker =
        new EngineWorker(Env(), shared_, std::move(pins), std::move(work));  // deletes itself
    worker->Queue();
    return worker->deferred.Promise();
  }

  Napi::Value packedSize(const Napi::CallbackInfo& info) {
    const PackedMatrix shape = readShape({info[0], "matrix", nullptr});
    const size_t bytes = packedBytes(*kernels_, shape.precision, shape.inputs, shape.outputs);
    return Napi::Number::New(Env(), double(bytes));
  }

  Napi::Value startPack(const Napi::CallbackInfo& info) {
    Pins pins;
    const PackRequest request = readPackRequest({info[0], "request", &pins}, *kernels_);
    return start(pins, [request](Engine& engine) { pack(engine, request); });
  }

  Napi::Value startForward(const Napi::CallbackInfo& info) {
    Pins pins;
    const Block block = readBlock({info[0], "block", &pins}, *kernels_);
    const Step step = readStep({info[1], "step", &pins}, block);
    return start(pins, [block, step](Engine& engine) { forward(engine, block, step); });
  }

  Napi::Value startProject(const Napi::CallbackInfo& info) {
    Pins pins;
    const ProjectRequest request = readProjectRequest({info[0], "request", &pins}, *kernels_);
    return start(pins, [request](Engine& engine) { project(engine, request); });
  }

  void addProductNow(const Napi::CallbackInfo& info) {
    const Arguments target(info[0], "sum", nullptr);
    const Matrix sum = readMatrix(target);
    const Matrix left = readMatrix({info[1], "left", nullptr});
    const Matrix right = readMatrix({info[2], "right", nullptr});
    target.require(
        sum.rows == left.rows && sum.columns == right.columns && left.columns == right.rows, "rows",
        "those of the product");
    target.require(sum.columnStride == 1 || sum.columns <= 1, "columnStride", "1");
    addProduct(idleEngine(), sum, left, right, info[3].As<Napi::Number>().DoubleValue());
  }

  void cancel(const Napi::CallbackInfo&) {
    if (shared_) shared_->engine.cancelled = true;
  }

  void dispose(const Napi::CallbackInfo& info) {
    cancel(info);
    shared_.reset();
#ifdef __GLIBC__
    // The scratch was spread over the heaps of whichever threads ran the calls.
    malloc_trim(0);
#endif
  }

  const Kernels* kernels_ = nullptr;
  std::shared_ptr<Shared> shared_;
};

// Tells Linux to back a buffer with huge pages, or to drop its pages.
void advise([[maybe_unused]] Napi::ArrayBuffer buffer, [[maybe_unused]] bool isInUse) {
#ifdef __linux__
  constexpr uintptr_t kPage = 2 << 20;
  const auto start = reinterpret_cast<uintptr_t>(buffer.Data());
  const uintptr_t first = (start + kPage - 1) / kPage, end = (start + buffer.ByteLength()) / kPage;
  const int advice = isInUse ? MADV_HUGEPAGE : MADV_DONTNEED;
  if (first < end) madvise(reinterpret_cast<void*>(first * kPage), (end - first) * kPage, advice);
#endif
}

// Huge pages avoid most page faults and TLB misses.
void prepare(const Napi::CallbackInfo& info) { advise(info[0].As<Napi::ArrayBuffer>(), true); }

// Frees a buffer without waiting for a garbage collection. No call may be using it.
void release(const Napi::CallbackInfo& info) {
  auto buffer = info[0].As<Napi::ArrayBuffer>();
  advise(buffer, false);  // glibc would hold on to the pages of a buffer of up to 32 MB.
  buffer.Detach();
}

void toFloats(const Napi::CallbackInfo& info) {
  const Arguments request(info[0], "request", nullptr);
  const auto output = request.array<float>("output");
  const StoredType& type = readStoredType(request, output.size());
  const double bytes = double(output.size() / type.blockValues) * type.blockBytes;
  const auto values = request.array<uint8_t>("values", bytes);
  if (!output.empty()) type.toFloats(values.data(), output.data(), int64_t(output.size()));
}

Napi::Object describeStoredTypes(Napi::Env env) {
  Napi::Object types = Napi::Object::New(env);
  for (const StoredType& type : storedTypes()) {
    Napi::Object sizes = Napi::Object::New(env);
    sizes.Set("blockValues", type.blockValues);
    sizes.Set("blockBytes", type.blockBytes);
    types.Set(type.name, sizes);
  }
  return types;
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  Napi::Array levels = Napi::Array::New(env);
  for (const Kernels* level : supportedKernels()) levels.Set(levels.Length(), level->name);
  exports.Set("levels", levels);
  exports.Set("qBlockSize", kQBlockSize);
  exports.Set("topK", kTopK);
  exports.Set("sliceOutputs", kSliceOutputs);
  exports.Set("chunkRows", kChunkRows);
  exports.Set("storedTypes", describeStoredTypes(env));
  exports.Set("toFloats", Napi::Function::New(env, toFloats));
  exports.Set("Engine", EngineObject::define(env));
  exports.Set("prepare", Napi::Function::New(env, prepare));
  exports.Set("release", Napi::Function::New(env, release));
  return exports;
}

}  // namespace

NODE_API_MODULE(residprobe, initialize)

}  // namespace residprobe
