// Whether this engine has relaxed SIMD. It also runs the dot product, which some early ones got wrong.
export function hasRelaxedSimd() {
  // (func (export "f") (result i32) (i16x8.extract_lane_s 0 (i16x8.relaxed_dot_i8x16_i7x16_s
  //   (i8x16.splat (i32.const -1)) (i8x16.splat (i32.const 3)))))
  const probe = new Uint8Array([
    0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 127, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0,
    10, 18, 1, 16, 0, 65, 127, 253, 15, 65, 3, 253, 15, 253, 146, 2, 253, 24, 0, 11,
  ]);
  if (!WebAssembly.validate(probe)) return false;
  return new WebAssembly.Instance(new WebAssembly.Module(probe)).exports.f() === -6;
}
