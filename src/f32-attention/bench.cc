#include "bench/suite.h"
#include "test/harness/attention.h"
#include "test/harness/kernels.h"
#include "test/harness/stored_weights.h"

namespace kiln::bench {
namespace {

struct Call {
  kiln_storage type;
  size_t queries, keys, heads, kv_heads, size;
};

void TimeCall(benchmark::State& state, const kiln_kernel* kernel, const Call& call) {
  Random random(1);
  const auto stored = [&](kiln_storage type, size_t heads, size_t rows) {
    return StoredHeads(type, heads, rows, call.size, {true}).Fill(random, 1);
  };
  const StoredHeads tensors[] = {stored(KILN_STORAGE_F32, call.heads, call.queries),
                                 stored(call.type, call.kv_heads, call.keys),
                                 stored(call.type, call.kv_heads, call.keys)};
  const kiln_heads q = tensors[0].View(), k = tensors[1].View(), v = tensors[2].View();
  std::vector<char> workspace(1 << 20);
  kiln_attention_options options = {};
  options.workspace = workspace.data();
  options.workspace_size = workspace.size();
  options.kernel = kernel;
  const size_t width = call.heads * call.size;
  std::vector<float> y(call.queries * width);
  kiln_status status = KILN_OK;
  while (state.KeepRunning()) {
    status |= kiln_f32_attention_strided(&q, &k, &v, nullptr, y.data(), width, &options);
  }
  if (status != KILN_OK) state.SkipWithError("attention failed");
  ReportMultiplyAdds(state, 2 * y.size() * call.keys);
}

void RegisterCalls() {
  for (const kiln_storage type : {KILN_STORAGE_F32, KILN_STORAGE_F16, KILN_STORAGE_Q8_0}) {
    for (const Call call : {Call{type, 1, 1024, 9, 3, 64}, Call{type, 1, 1024, 32, 8, 128},
                            Call{type, 128, 1024, 9, 3, 64}}) {
      for (const kiln_kernel* kernel : RunnableKernels("f32-attention")) {
        const std::string name = "f32-attention/" + VariantOf(*kernel) + "/" +
                                 StorageOf(type).Name() + "/" + std::to_string(call.queries) + "x" +
                                 std::to_string(call.keys) + "x" + std::to_string(call.size);
        benchmark::RegisterBenchmark(name.c_str(), TimeCall, kernel, call);
      }
    }
  }
}

const bool registered = AtStart(RegisterCalls);

}  // namespace
}  // namespace kiln::bench
