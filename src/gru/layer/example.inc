// One input and one unit, in PyTorch's layout. One step at a time, as the samples arrive.
const float w_ih[] = {0.5f, -1, 2}, w_hh[] = {1, 0.25f, -0.5f}, x[] = {1, -0.5f, 2};
const kiln_f32_rnn_weights weights = {.input = w_ih, .recurrent = w_hh};
size_t size;
kiln_f32_gru_layer_size(1, 1, NULL, &size);
void* layer = malloc(size);
kiln_f32_gru_layer_pack(1, 1, &weights, layer, size, NULL);
float h = 0;
for (int t = 0; t < 3; t++) kiln_f32_gru_layer_step(layer, 1, &x[t], &h, NULL);
// h: 0.8981
free(layer);
