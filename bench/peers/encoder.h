// all-MiniLM-L6-v2, a BERT encoder, on Kiln. The scoreboard writes its weights.
#ifndef KILN_BENCH_PEERS_ENCODER_H_
#define KILN_BENCH_PEERS_ENCODER_H_

#include <string>
#include <vector>

#include "bench/peers/score.h"
#include "examples/llm/gguf_file.h"

namespace kiln::bench {

class Encoder {
 public:
  static constexpr size_t kWidth = 384, kHidden = 1536, kHeads = 12, kLayers = 6, kTokens = 128;

  // `type` is F32, or S8 to round each row of the weights to bytes.
  Encoder(gguf_file* file, kiln_storage type, uint32_t flags)
      : file_(file), type_(type), flags_(flags) {
    words_ = Tensor("embeddings.word_embeddings.weight", 30522, kWidth);
    positions_ = Tensor("embeddings.position_embeddings.weight", 512, kWidth);
    segments_ = Tensor("embeddings.token_type_embeddings.weight", 2, kWidth);
    first_norm_ = LoadNorm("embeddings.");
    for (size_t i = 0; i < kLayers; i++) {
      const std::string at = "encoder.layer." + std::to_string(i) + ".";
      layers_.push_back({LoadDense(at + "attention.self.qkv", 3 * kWidth, kWidth),
                         LoadDense(at + "attention.output.dense", kWidth, kWidth),
                         LoadDense(at + "intermediate.dense", kHidden, kWidth),
                         LoadDense(at + "output.dense", kWidth, kHidden),
                         LoadNorm(at + "attention.output."), LoadNorm(at + "output.")});
    }
    size_t size = 0, attention_size = 0;
    Require(kiln_kv_cache_size(KILN_STORAGE_F32, kTokens, kHeads, kWidth / kHeads, nullptr, &size));
    cache_.resize(size);
    Require(kiln_kv_cache_init(KILN_STORAGE_F32, kTokens, kHeads, kWidth / kHeads, cache_.data(),
                               size, nullptr));
    Require(kiln_f32_linear_packed_workspace_size(kTokens, kHidden, kHidden, nullptr, &size));
    Require(kiln_f32_attention_workspace_size(kTokens, kHeads, kWidth / kHeads, nullptr,
                                              &attention_size));
    workspace_.resize(std::max(size, attention_size));
  }

  // Writes the last layer's [kTokens, kWidth] states.
  void Run(const int64_t* tokens, float* x) {
    for (size_t i = 0; i < kTokens; i++) {
      kiln_f32_vadd(kWidth, words_ + tokens[i] * kWidth, segments_, x + i * kWidth);
    }
    kiln_f32_vadd(kTokens * kWidth, x, positions_, x);
    Normalize(first_norm_, x);
    kiln_attention_options options = {};
    options.workspace = workspace_.data();
    options.workspace_size = workspace_.size();
    for (const Layer& layer : layers_) {
      float* qkv = wide_.data();
      Multiply(layer.qkv, x, qkv);
      Require(kiln_kv_cache_write(cache_.data(), 0, kTokens, qkv + kWidth, 3 * kWidth,
                                  qkv + 2 * kWidth, 3 * kWidth));
      Require(kiln_f32_attention(kTokens, kTokens, kHeads, qkv, 3 * kWidth, cache_.data(),
                                 attended_.data(), kWidth, &options));
      Multiply(layer.output, attended_.data(), x, KILN_GEMM_ACCUMULATE);
      Normalize(layer.attention_norm, x);
      Multiply(layer.up, x, wide_.data(), 0, KILN_ACT_GELU);
      Multiply(layer.down, wide_.data(), x, KILN_GEMM_ACCUMULATE);
      Normalize(layer.last_norm, x);
    }
  }

 private:
  struct Dense {
    size_t n, k;
    const float* bias;
    std::vector<char> packed;
  };
  struct Norm {
    const float *weight, *bias;
  };
  struct Layer {
    Dense qkv, output, up, down;
    Norm attention_norm, last_norm;
  };

  const float* Tensor(const std::string& name, size_t n, size_t k) const {
    return static_cast<const float*>(gguf_file_tensor(file_, name.c_str(), n, k).bytes);
  }

  Norm LoadNorm(const std::string& at) const {
    return {Tensor(at + "LayerNorm.weight", 1, kWidth), Tensor(at + "LayerNorm.bias", 1, kWidth)};
  }

  Dense LoadDense(const std::string& name, size_t n, size_t k) const {
    const float* weights = Tensor(name + ".weight", n, k);
    const bool rounds = type_ == KILN_STORAGE_S8;
    std::vector<int8_t> bytes(n * k);
    std::vector<float> scales(n);
    for (size_t j = 0; j < n && rounds; j++) {
      for (size_t i = 0; i < k; i++)
        scales[j] = std::max(scales[j], std::abs(weights[j * k + i]) / 127);
      for (size_t i = j * k; i < (j + 1) * k; i++)
        bytes[i] = static_cast<int8_t>(std::lrint(weights[i] / scales[j]));
    }
    size_t size = 0;
    Require(kiln_linear_packed_size(type_, n, k, nullptr, &size));
    Dense dense = {n, k, Tensor(name + ".bias", 1, n), std::vector<char>(size)};
    Require(kiln_linear_pack(type_, n, k, rounds ? static_cast<const void*>(bytes.data()) : weights,
                             0, rounds ? scales.data() : nullptr, dense.packed.data(), size,
                             nullptr));
    return dense;
  }

  void Multiply(const Dense& dense, const float* x, float* y, uint32_t flags = 0,
                kiln_activation activation = KILN_ACT_DEFAULT) {
    kiln_linear_options options = {};
    options.flags = flags | flags_;
    options.activation = activation;
    options.bias = dense.bias;
    options.workspace = workspace_.data();
    options.workspace_size = workspace_.size();
    Require(kiln_f32_linear_packed(kTokens, dense.n, dense.k, x, dense.k, dense.packed.data(), y,
                                   dense.n, &options));
  }

  static void Normalize(const Norm& norm, float* x) {
    for (float* row = x; row != x + kTokens * kWidth; row += kWidth) {
      kiln_f32_layernorm(kWidth, row, norm.weight, norm.bias, 1e-12F, row);
    }
  }

  gguf_file* file_;
  kiln_storage type_;
  uint32_t flags_;
  const float *words_, *positions_, *segments_;
  Norm first_norm_;
  std::vector<Layer> layers_;
  std::vector<char> cache_, workspace_;
  std::vector<float> wide_ = std::vector<float>(kTokens * kHidden);
  std::vector<float> attended_ = std::vector<float>(kTokens * kWidth);
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_ENCODER_H_
