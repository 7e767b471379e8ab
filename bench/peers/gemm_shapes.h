// The shapes of matrix products in real models.
#ifndef KILN_BENCH_PEERS_GEMM_SHAPES_H_
#define KILN_BENCH_PEERS_GEMM_SHAPES_H_

#include <cstddef>
#include <string>

namespace kiln::bench {

enum Form { kPacked, kLinear, kPlain };

struct Shape {
  Form form;
  size_t m, n, k;
  bool follows_relu = false;  // If so, 8-bit activations are unsigned.

  bool IsDotProducts() const { return n <= 16 || (form == kLinear && m <= 16); }

  std::string Name() const {
    const char* const forms[] = {"packed ", "linear ", "plain "};
    return forms[form] + std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
  }
};

constexpr Shape kShapes[] = {
    // SmolLM2-135M: the MLP's first product for 1 to 9 tokens, then the others, then a prompt.
    {kPacked, 1, 1536, 576},
    {kPacked, 2, 1536, 576},
    {kPacked, 3, 1536, 576},
    {kPacked, 4, 1536, 576},
    {kPacked, 5, 1536, 576},
    {kPacked, 6, 1536, 576},
    {kPacked, 7, 1536, 576},
    {kPacked, 8, 1536, 576},
    {kPacked, 9, 1536, 576},
    {kPacked, 1, 576, 1536},
    {kPacked, 1, 192, 576},
    {kPacked, 16, 576, 576},
    {kPacked, 128, 1536, 576},
    // MiniLM-L6, BERT-base and its head of 9 labels for each token, and ViT-Tiny.
    {kPacked, 32, 384, 384},
    {kPacked, 128, 384, 1536},
    {kPacked, 128, 768, 768},
    {kPacked, 128, 9, 768},
    {kPacked, 197, 576, 192},
    // ResNet-18 by im2col, and its classifier.
    {kPacked, 12544, 64, 147, true},
    {kPacked, 3136, 64, 576, true},
    {kPacked, 784, 128, 1152, true},
    {kPacked, 196, 256, 2304, true},
    {kPacked, 49, 512, 4608, true},
    {kPacked, 1, 1000, 512, true},
    // MobileNetV2's pointwise convolutions.
    {kPacked, 12544, 16, 32, true},
    {kPacked, 3136, 24, 144, true},
    {kPacked, 196, 384, 64, true},
    {kPacked, 49, 1280, 320, true},
    // The same models' weights as PyTorch stores them.
    {kLinear, 1, 1536, 576},
    {kLinear, 2, 576, 576},
    {kLinear, 4, 1536, 576},
    {kLinear, 8, 384, 384},
    {kLinear, 1, 1000, 512, true},
    {kLinear, 32, 1536, 384},
    {kLinear, 128, 768, 768},
    {kLinear, 128, 2, 768},  // BERT's head for question answering.
    // Attention with heads of 64: scores and then values, for one query and for 128.
    {kLinear, 1, 1024, 64},
    {kLinear, 128, 128, 64},
    {kPlain, 1, 64, 1024},
    {kPlain, 128, 64, 128},
    // GPT-2, which stores its weights as [k, n].
    {kPlain, 1, 2304, 768},
    {kPlain, 4, 768, 768},
    {kPlain, 64, 768, 768},
    // Weights on the left: SmolLM2 for 1, 4 and 8 tokens, and ResNet-18 with channels first.
    {kPlain, 1536, 1, 576},
    {kPlain, 1536, 4, 576},
    {kPlain, 576, 8, 576},
    {kPlain, 256, 196, 2304},
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_GEMM_SHAPES_H_
