// Turns two points by a quarter, and then by another.
const float quarter[] = {0, 1, -1, 0}, points[] = {1, 2, 3, 4};
float once[4], twice[4];
kiln_f32_gemm_plan plan;
kiln_f32_gemm_plan_init(2, 2, 2, 2, 2, 2, &plan, NULL);
kiln_f32_gemm_planned(&plan, points, quarter, once);
kiln_f32_gemm_planned(&plan, once, quarter, twice);
// twice: -1, -2, -3, -4
