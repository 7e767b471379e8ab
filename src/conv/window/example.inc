const kiln_conv2d_shape shape = {.in_channels = 3, .out_channels = 8, .kernel = {3, 3},
                                 .stride = {2, 2}, .padding = {1, 1, 1, 1}};
size_t sides[2];
kiln_conv2d_output_size(&shape, 224, 99, &sides[0], &sides[1]);
// sides: 112, 50
