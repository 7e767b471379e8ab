// nn.Linear with 4 inputs and 2 outputs, on int8 weights with a scale for each row.
const int8_t weights[] = {1, 2, 3, 4, 100, 0, 0, -100};
const float scales[] = {0.5f, 0.25f}, x[] = {127, 1, 2, 3};
const kiln_linear_options options = {.activation = KILN_ACT_CLAMP, .min = 0, .max = 1000};
size_t size;
kiln_linear_packed_size(KILN_STORAGE_S8, 2, 4, &options, &size);
void* packed = malloc(size);
kiln_linear_pack(KILN_STORAGE_S8, 2, 4, weights, 0, scales, packed, size, &options);
float y[2];
kiln_f32_linear_packed(1, 2, 4, x, 4, packed, y, 2, &options);
// y: 73.5, 1000
free(packed);
