const float logits[] = {0.5f, 3, -1, 3};
const size_t best = kiln_f32_argmax(4, logits);
// best: 1
