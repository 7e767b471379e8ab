// Times what wasm SIMD should speed up. A module is validated whole, so the scalar rival is another
// build of this program, and the scoreboard runs the two in turns.
#include "bench/peers/score.h"
#include "test/harness/random.h"

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  constexpr size_t kElements = 2048;
  constexpr size_t kSide = 128;
  const std::vector<float> x = kiln::Random(1).Vector<float>(kSide * kSide, -8, 8);
  std::vector<float> y(x.size());
  const auto score = [](const std::string& name, const char* op, const std::function<void()>& run) {
    const kiln_kernel* kernel = kiln_kernel_best(op, kiln_cpu_detect(), 0);
    Score({kAgainstItself, "wasm SIMD, " + name, 2.5},
          {{{std::string("Kiln, ") + kernel->isa, run}}});
  };
  score("sigmoid", "f32-vsigmoid", [&] { kiln_f32_vsigmoid(kElements, x.data(), y.data()); });
  score("tanh", "f32-vtanh", [&] { kiln_f32_vtanh(kElements, x.data(), y.data()); });
  score("exp", "f32-vexp", [&] { kiln_f32_vexp(kElements, x.data(), y.data()); });
  score("f32 plain 128x128x128", "f32-gemm", [&] {
    Require(kiln_f32_gemm(kSide, kSide, kSide, x.data(), kSide, x.data(), kSide, y.data(), kSide,
                          nullptr));
  });
  return 0;
}
