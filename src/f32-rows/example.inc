// Three pixels, with scores for two classes.
float scores[] = {0, 0, 1, 3, 5, -INFINITY};
size_t classes[3];
kiln_f32_argmax_rows(3, 2, scores, 2, classes, NULL);
// classes: 0, 1, 0
kiln_f32_softmax_rows(3, 2, scores, 2, scores, 2, NULL);
// scores: 0.5, 0.5, 0.1192, 0.8808, 1, 0
