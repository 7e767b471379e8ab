// Shapes of the tensor form of the product.

#include "../runtime/checks.h"

// The product of `count` dimensions, or SIZE_MAX if it wraps. It is 0 if any of them is.
static size_t kiln_gemm_volume(const size_t* dims, size_t count) {
  size_t volume = 1;
  for (size_t i = 0; i < count; ++i) volume = kiln_saturating_product(volume, dims[i]);
  return volume;
}

static kiln_status kiln_gemm_flatten_tensor(size_t rank, const size_t* dims, size_t num_col_dims,
                                            size_t* rows, size_t* columns) {
  if (num_col_dims == 0 || num_col_dims >= rank) return KILN_ERROR_INVALID_ARGUMENT;
  if (dims == NULL) return KILN_ERROR_NULL_POINTER;
  *rows = kiln_gemm_volume(dims, num_col_dims);
  *columns = kiln_gemm_volume(dims + num_col_dims, rank - num_col_dims);
  return (*rows | *columns) > KILN_MAX_BYTES ? KILN_ERROR_SIZE_OVERFLOW : KILN_OK;
}

KILN_COLD kiln_status kiln_tensor_gemm_flatten(const kiln_tensor_gemm_shape* shape, size_t* m,
                                               size_t* n, size_t* k) {
  if (shape == NULL || m == NULL || n == NULL || k == NULL) return KILN_ERROR_NULL_POINTER;
  size_t x_rows, x_columns, y_rows, y_columns;
  kiln_status status = kiln_gemm_flatten_tensor(shape->x_rank, shape->x_dims, shape->x_num_col_dims,
                                                &x_rows, &x_columns);
  if (status != KILN_OK) return status;
  status = kiln_gemm_flatten_tensor(shape->y_rank, shape->y_dims, shape->y_num_col_dims, &y_rows,
                                    &y_columns);
  if (status != KILN_OK) return status;
  if (x_columns != y_rows) return KILN_ERROR_SHAPE_MISMATCH;
  status = kiln_check_product_sizes(x_rows, y_columns, x_columns, 1);
  if (status != KILN_OK) return status;
  *m = x_rows;
  *n = y_columns;
  *k = x_columns;
  return KILN_OK;
}

KILN_COLD kiln_status kiln_tensor_gemm_output_shape(const kiln_tensor_gemm_shape* shape,
                                                    size_t capacity, size_t* dims, size_t* rank) {
  size_t m, n, k;
  const kiln_status status = kiln_tensor_gemm_flatten(shape, &m, &n, &k);
  if (status != KILN_OK) return status;
  if (dims == NULL || rank == NULL) return KILN_ERROR_NULL_POINTER;
  const size_t from_x = shape->x_num_col_dims;
  const size_t from_y = shape->y_rank - shape->y_num_col_dims;
  if (capacity < from_x + from_y) return KILN_ERROR_BUFFER_TOO_SMALL;
  // Each of x's dimensions stays where it is, so `dims` may be `x_dims`.
  const size_t bytes = (from_x + from_y) * sizeof(size_t);
  if (kiln_extents_meet((uintptr_t)dims, bytes, (uintptr_t)shape->y_dims,
                        shape->y_rank * sizeof(size_t)) ||
      (dims != shape->x_dims && kiln_extents_meet((uintptr_t)dims, bytes, (uintptr_t)shape->x_dims,
                                                  shape->x_rank * sizeof(size_t)))) {
    return KILN_ERROR_OVERLAP;
  }
  for (size_t i = 0; i < from_x; ++i) dims[i] = shape->x_dims[i];
  for (size_t i = 0; i < from_y; ++i) dims[from_x + i] = shape->y_dims[shape->y_num_col_dims + i];
  *rank = from_x + from_y;
  return KILN_OK;
}
