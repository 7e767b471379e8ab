// An option that would have no effect where its caller put it gets a status.
#include <cmath>

#include "test/harness/matrix.h"

namespace kiln {
namespace {

constexpr size_t kSide = 4;
constexpr float kUntouched = -77;

class Options : public testing::Test {
 protected:
  // Packs with `given`. Then a call with the same options runs, and one with none writes nothing.
  template <typename T, typename Pack, typename Run>
  void ExpectRemembered(const T& given, Pack pack, Run run) {
    ASSERT_EQ(pack(&given), KILN_OK);
    y_.assign(y_.size(), kUntouched);
    EXPECT_EQ(run(nullptr), KILN_ERROR_OPTIONS_MISMATCH);
    EXPECT_EQ(y_, std::vector<float>(y_.size(), kUntouched));
    EXPECT_EQ(run(&given), KILN_OK);
    ASSERT_EQ(pack(nullptr), KILN_OK);
    EXPECT_EQ(run(&given), KILN_OK);
  }

  const std::vector<float> ones_ = std::vector<float>(256, 1);
  std::vector<float> y_ = std::vector<float>(256);
  std::vector<char> packed_ = std::vector<char>(1 << 14);
};

TEST_F(Options, LimitsNeedTheClamp) {
  for (const auto& [min, max] : {std::pair{0.0F, 6.0F}, {-1.0F, 0.0F}, {NAN, 0.0F}}) {
    kiln_f32_gemm_options options = {};
    options.min = min;
    options.max = max;
    kiln_f32_gemm_plan plan;
    EXPECT_EQ(kiln_f32_gemm(1, 1, 8, ones_.data(), 8, ones_.data(), 1, y_.data(), 1, &options),
              KILN_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(kiln_f32_gemm_plan_init(1, 1, 8, 8, 1, 1, &plan, &options),
              KILN_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(y_[0], 0);
  }
}

TEST_F(Options, ASlopeNeedsAHardSigmoid) {
  kiln_lstm_options lstm = {};
  kiln_gru_options gru = {};
  lstm.hard_sigmoid_slope = gru.hard_sigmoid_slope = 0.2F;
  for (const kiln_status expected : {KILN_ERROR_INVALID_ARGUMENT, KILN_OK}) {
    EXPECT_EQ(kiln_f32_lstm_cell(1, ones_.data(), nullptr, nullptr, y_.data(), &y_[1], &lstm),
              expected);
    EXPECT_EQ(kiln_f32_gru_cell(1, ones_.data(), ones_.data(), ones_.data(), y_.data(), &gru),
              expected);
    lstm.cell = gru.candidate = KILN_ACT_HARD_SIGMOID;
  }
}

TEST_F(Options, AKerasGruNamesItsForm) {
  kiln_gru_layer_options options = {};
  options.layout = KILN_LAYOUT_KERAS;
  // With reset_after=False, the bias has one row.
  kiln_f32_rnn_weights weights = {ones_.data(), ones_.data(), nullptr, nullptr, nullptr, {}};
  const auto pack = [&] {
    return kiln_f32_gru_layer_pack(kSide, kSide, &weights, packed_.data(), packed_.size(),
                                   &options);
  };
  EXPECT_EQ(pack(), KILN_ERROR_INVALID_ARGUMENT);
  weights.bias = AtGuard(3, std::vector<float>(3 * kSide));
  EXPECT_EQ(pack(), KILN_ERROR_INVALID_ARGUMENT);
  options.cell.form = KILN_GRU_RESET_BEFORE;
  EXPECT_EQ(pack(), KILN_OK);
}

TEST_F(Options, OfALinearLayer) {
  const auto pack = [&](const kiln_linear_options* options) {
    return kiln_linear_pack(KILN_STORAGE_F32, kSide, kSide, ones_.data(), 0, nullptr,
                            packed_.data(), packed_.size(), options);
  };
  const auto run = [&](const kiln_linear_options* options) {
    return kiln_f32_linear_packed(1, kSide, kSide, ones_.data(), kSide, packed_.data(), y_.data(),
                                  kSide, options);
  };
  kiln_linear_options biased = {}, activated = {};
  biased.bias = ones_.data();
  activated.activation = KILN_ACT_TANH;
  ExpectRemembered(biased, pack, run);
  ExpectRemembered(activated, pack, run);

  // As a convolution takes them.
  ASSERT_EQ(pack(&biased), KILN_OK);
  EXPECT_EQ(run(&activated), KILN_ERROR_OPTIONS_MISMATCH);

  ASSERT_EQ(pack(&activated), KILN_OK);
  biased.activation = KILN_ACT_IDENTITY;
  ASSERT_EQ(run(&biased), KILN_OK);
  EXPECT_EQ(y_[0], kSide + 1);
}

TEST_F(Options, OfAnF32Product) {
  const auto pack = [&](const kiln_f32_gemm_options* options) {
    return kiln_f32_gemm_pack(kSide, kSide, ones_.data(), kSide, packed_.data(), packed_.size(),
                              options);
  };
  const auto run = [&](const kiln_f32_gemm_options* options) {
    return kiln_f32_gemm_packed(1, kSide, kSide, ones_.data(), kSide, packed_.data(), y_.data(),
                                kSide, options);
  };
  kiln_f32_gemm_options each[3] = {}, transposed = {};
  each[0].bias = each[1].row_bias = ones_.data();
  each[2].flags = KILN_GEMM_CLAMP;
  for (const auto& given : each) ExpectRemembered(given, pack, run);

  transposed.flags = KILN_GEMM_TRANSPOSE_B;
  EXPECT_EQ(run(&transposed), KILN_ERROR_OPTIONS_MISMATCH);
  ASSERT_EQ(pack(&transposed), KILN_OK);
  EXPECT_EQ(run(nullptr), KILN_OK);
  EXPECT_EQ(run(&transposed), KILN_OK);
}

TEST_F(Options, OfAnEightBitProduct) {
  const int8_t bytes[kSide * kSide] = {};
  const int32_t bias[kSide] = {};
  int32_t c[kSide];
  const auto pack = [&](const kiln_i8_gemm_options* options) {
    return kiln_s8_gemm_pack(kSide, kSide, bytes, kSide, packed_.data(), packed_.size(), options);
  };
  const auto run = [&](const kiln_i8_gemm_options* options) {
    return kiln_s8_gemm_packed(1, kSide, kSide, bytes, kSide, packed_.data(), c, kSide, options);
  };
  kiln_i8_gemm_options each[5] = {}, plain = {};
  each[0].a_zero_point = each[1].b_zero_point = 3;
  each[2].a_zero_points = each[3].b_zero_points = bytes;
  each[4].bias = bias;
  for (const auto& given : each) ExpectRemembered(given, pack, run);

  // Dynamic quantization may find a zero point of 0.
  ASSERT_EQ(pack(&each[0]), KILN_OK);
  EXPECT_EQ(run(&plain), KILN_OK);
  plain.flags = KILN_GEMM_TRANSPOSE_B;
  EXPECT_EQ(run(&plain), KILN_ERROR_OPTIONS_MISMATCH);
}

TEST_F(Options, OfConvolutions) {
  kiln_conv_options given = {};
  given.activation = KILN_ACT_RELU;
  const kiln_conv1d_shape line = {kSide, kSide, 1, 1, 1, {}};
  ExpectRemembered(
      given,
      [&](const kiln_conv_options* options) {
        return kiln_f32_conv1d_pack(&line, ones_.data(), nullptr, packed_.data(), packed_.size(),
                                    options);
      },
      [&](const kiln_conv_options* options) {
        return kiln_f32_conv1d(1, ones_.data(), 1, packed_.data(), nullptr, y_.data(), 1, options);
      });
  const kiln_conv2d_shape square = {kSide, kSide, 1, {1, 1}, {}, {}, {}, {}, {}};
  ExpectRemembered(
      given,
      [&](const kiln_conv_options* options) {
        return kiln_f32_conv2d_pack(&square, ones_.data(), nullptr, packed_.data(), packed_.size(),
                                    options);
      },
      [&](const kiln_conv_options* options) {
        return kiln_f32_conv2d(1, 1, 1, ones_.data(), packed_.data(), y_.data(), options);
      });
}

TEST_F(Options, OfAttention) {
  size_t queries = 2;
  const auto init = [&](const kiln_attention_options* options) {
    return kiln_kv_cache_init(KILN_STORAGE_F32, 2, 1, kSide, packed_.data(), packed_.size(),
                              options);
  };
  const auto run = [&](const kiln_attention_options* options) {
    return kiln_f32_attention(queries, 2, 1, ones_.data(), kSide, packed_.data(), y_.data(), kSide,
                              options);
  };
  kiln_attention_options causal = {}, scaled = {}, windowed = {}, capped = {}, sunk = {};
  capped.softcap = 30;
  sunk.sinks = ones_.data();
  causal.flags = windowed.flags = KILN_ATTENTION_CAUSAL;
  scaled.scale = 2;
  windowed.window = 1;
  for (const auto& given : {causal, scaled, windowed, capped, sunk})
    ExpectRemembered(given, init, run);
  ASSERT_EQ(init(&windowed), KILN_OK);
  EXPECT_EQ(run(&causal), KILN_ERROR_OPTIONS_MISMATCH);

  queries = 1;
  ASSERT_EQ(init(&causal), KILN_OK);
  EXPECT_EQ(run(nullptr), KILN_OK);
}

}  // namespace
}  // namespace kiln
