const float w_ih[] = {0.5f, -1, 2}, w_hh[] = {1, 0.25f, -0.5f}, x[] = {1, -1};
const kiln_f32_rnn_weights weights = {.input = w_ih, .recurrent = w_hh};
size_t size;
kiln_f32_gru_layer_size(1, 1, NULL, &size);
void* layer = malloc(size);
kiln_f32_gru_layer_pack(1, 1, &weights, layer, size, NULL);

// A workspace for a batch of 2, so that the run does not allocate.
kiln_rnn_run_options options = {0};
kiln_f32_rnn_workspace_size(layer, 2, &options, &options.workspace_size);
options.workspace = malloc(options.workspace_size);
float h[2] = {0, 0};
kiln_f32_gru_layer_run(layer, 1, 2, x, h, NULL, &options);
// h: 0.7048, -0.2593
free(options.workspace);
free(layer);
