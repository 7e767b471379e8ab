// Streams of LSTM and GRU steps.
#include <gtest/gtest.h>

#include <utility>

#include "test/harness/linear.h"
#include "test/harness/matrix.h"
#include "test/harness/sequences.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;

kiln_status StartStream(const RecurrentLayer& layer, const void* packed,
                        const kiln_f32_rnn_head* head, const Sequences& start, void* stream,
                        size_t size) {
  return layer.is_lstm
             ? kiln_f32_lstm_stream_init(packed, head, start.h.data(), start.c.data(), stream, size)
             : kiln_f32_gru_stream_init(packed, head, start.h.data(), stream, size);
}

TEST(RecurrentStreams, HaveTheBitsOfARunAndAProduct) {
  for (int seed = 0; seed < ByEffort(12, 200, 2000) && !HasFailure(); seed++) {
    Random random(seed);
    RecurrentLayer layer = RandomRecurrentLayer(random);
    layer.direction = KILN_RNN_FORWARD;
    const Floats packed = layer.Packed();
    const Sequences start(layer, 7, 1, random), whole = start.After(layer, packed, {}, false);
    const size_t hidden = layer.hidden, outputs = seed % 4 == 0   ? hidden
                                                  : seed % 4 == 1 ? 1 + random.Below(40)
                                                                  : 1;
    const Floats weights = random.Vector<float>(outputs * hidden, -1, 1),
                 bias = random.Vector<float>(seed % 3 == 0 ? 0 : outputs, -1, 1);
    const kiln_f32_rnn_head linear = {outputs, AtGuard(1, weights), AtGuard(2, bias), {}},
                            *head = seed % 4 != 0 ? &linear : nullptr;
    Floats expected = whole.y;
    if (head != nullptr) {
      kiln_f32_gemm_options options = {};
      options.flags = KILN_GEMM_TRANSPOSE_B | (layer.cell.flags & KILN_REPRODUCIBLE);
      options.bias = linear.bias;
      expected.resize(start.steps * outputs);
      ASSERT_EQ(kiln_f32_gemm(start.steps, outputs, hidden, whole.y.data(), hidden, weights.data(),
                              hidden, expected.data(), outputs, &options),
                KILN_OK);
    }
    size_t size = 0;
    ASSERT_EQ(kiln_f32_rnn_stream_size(packed.data(), head, &size), KILN_OK);
    char* stream = AtGuard(0, std::vector<char>(size, -1));
    ASSERT_EQ(StartStream(layer, packed.data(), head, start, stream, size), KILN_OK);
    std::vector<char> fork(size + 4);
    for (size_t t = 0; t < start.steps; t++) {
      if (t == 4) {
        std::copy_n(stream, size, &fork[4]);
        std::fill_n(std::exchange(stream, &fork[4]), size, -1);
      }
      const float* row = start.x.data() + t * layer.inputs;
      float* y = AtGuard(2, Floats(outputs));
      ASSERT_EQ(kiln_f32_rnn_stream_step(stream, AtGuard(3, Floats(row, row + layer.inputs)), y),
                KILN_OK);
      ASSERT_TRUE(std::equal(y, y + outputs, &expected[t * outputs]))
          << "seed " << seed << ", step " << t;
    }
    Sequences end = start;
    ASSERT_EQ(
        kiln_f32_rnn_stream_state(stream, end.h.data(), layer.is_lstm ? end.c.data() : nullptr),
        KILN_OK);
    EXPECT_TRUE(end.h == whole.h && end.c == whole.c) << "seed " << seed;
  }
}

TEST(RecurrentStreams, ABadCallGetsAStatusAndWritesNothing) {
  Random random(1);
  RecurrentLayer layer;
  layer.Randomize(random);
  Floats packed = layer.Packed(), stream(1000, 77);
  const Sequences start(layer, 1, 1, random);
  const auto init = [&](const kiln_f32_rnn_head& head, size_t size = 4000) {
    return StartStream(layer, packed.data(), &head, start, stream.data(), size);
  };
  float x = 1, y = 77;
  EXPECT_EQ(init({0, &x, nullptr, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(init({1, nullptr, nullptr, {}}), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(init({1, &x, nullptr, {1}}), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(init({SIZE_MAX / 2, &x, nullptr, {}}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(init({1, &stream[9], nullptr, {}}), KILN_ERROR_OVERLAP);
  EXPECT_EQ(init({1, &x, nullptr, {}}, 100), KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(kiln_f32_gru_stream_init(packed.data(), nullptr, nullptr, stream.data(), 4000),
            KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(kiln_f32_rnn_stream_step(stream.data(), &x, &y), KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(stream, Floats(1000, 77));

  ASSERT_EQ(init({1, &x, nullptr, {}}), KILN_OK);
  const Floats fresh = stream;
  EXPECT_EQ(kiln_f32_rnn_stream_step(stream.data(), nullptr, &y), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_rnn_stream_step(stream.data(), &x, &stream[50]), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_rnn_stream_step(stream.data(), &x, &packed[50]), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_rnn_stream_step(stream.data(), &stream[50], &y), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_rnn_stream_state(stream.data(), &y, &y), KILN_ERROR_OVERLAP);
  EXPECT_TRUE(SameBits(stream, fresh));
  EXPECT_EQ(y, 77);
  EXPECT_EQ(kiln_f32_rnn_stream_step(stream.data(), &x, &x), KILN_OK);

  layer.direction = KILN_RNN_BIDIRECTIONAL;
  packed = layer.Packed();
  EXPECT_EQ(init({1, &x, nullptr, {}}), KILN_ERROR_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace kiln
