// Races the op that `kiln new` writes against the three calls that it fuses. The scoreboard builds
// it with a vendored copy.
#include "bench/peers/buffers.h"
#include "bench/peers/score.h"
#include "my.h"

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  constexpr size_t kInL1 = 1024;
  const Buffer<float> y(kInL1, 0), a(kInL1, 1), b(kInL1, 2), c(kInL1, 3);
  const auto is_right = Near<float>(
      kInL1, y, 3e-6, [&](size_t i) { return a[i] / (1 + std::exp(-double{b[i]})) + c[i]; });
  const auto three_calls = [&] {
    my_f32_vsigmoid(kInL1, b, y);
    my_f32_vmul(kInL1, a, y, y);
    my_f32_vadd(kInL1, y, c, y);
  };
  Score({kAgainstItself, "Your own op, a * sigmoid(b) + c, n=1024", 1},
        {{{"Kiln", [&] { my_f32_gate(kInL1, a, b, c, y); }}, is_right},
         {{"Kiln, three calls", three_calls}, is_right}});
  return Finish();
}
