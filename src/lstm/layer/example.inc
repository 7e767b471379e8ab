// One input and one unit, in PyTorch's layout. Three steps at batch 1.
const float w_ih[] = {0.5f, -1, 2, 1}, w_hh[] = {1, 0.25f, -0.5f, 2}, x[] = {1, -0.5f, 2};
const kiln_f32_rnn_weights weights = {.input = w_ih, .recurrent = w_hh};
size_t size;
kiln_f32_lstm_layer_size(1, 1, NULL, &size);
void* layer = malloc(size);
kiln_f32_lstm_layer_pack(1, 1, &weights, layer, size, NULL);
float h = 0, c = 0, y[3];
kiln_f32_lstm_layer_run(layer, 3, 1, x, &h, &c, y, NULL);
// y: 0.3927, -0.0335, 0.5373
free(layer);
