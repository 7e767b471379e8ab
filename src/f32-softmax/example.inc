const float x[] = {1, 2, 3, -INFINITY};
float y[4];
kiln_f32_softmax(4, x, y);
// y: 0.0900, 0.2447, 0.6652, 0
