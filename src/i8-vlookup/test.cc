#include "test/harness/matrix.h"
#include "test/harness/quantized.h"

namespace kiln {
namespace {

using I8Vlookup = KernelTest;

TEST_P(I8Vlookup, FindsEveryEntryInsideItsBuffers) {
  using Kernel = void (*)(size_t, const uint8_t*, uint8_t, const uint8_t*, uint8_t*);
  Random random(1);
  OutputHash hash;
  const Bytes table = RandomBytes(256, false, random);
  for (size_t n = 1; n <= 330; n += n < 70 ? 1 : 65) {
    Bytes x(n);
    for (size_t i = 0; i < n; i++) x[i] = static_cast<uint8_t>(i * 37 + n);
    const uint8_t flip = n % 2 * 128;
    uint8_t* from = AtGuard(3, x, n % 3 != 0);
    uint8_t* y = n % 5 == 0 ? from : AtGuard(2, x, n % 3 != 0);
    reinterpret_cast<Kernel>(GetParam()->function)(n, from, flip, AtGuard(1, table), y);
    for (size_t i = 0; i < n; i++) {
      ASSERT_EQ(y[i], table[x[i] ^ flip]) << i << " of " << n;
      hash.Add(y[i]);
    }
  }
  ReportRun(*GetParam(), hash);
}

INSTANTIATE_TEST_SUITE_P(Kernels, I8Vlookup, testing::ValuesIn(RunnableKernels("i8-vlookup")),
                         KernelTestName);

TEST(I8VlookupCalls, ATableStartsAtTheLowestByte) {
  Bytes table(256), x = {0, 128, 255}, y(3);
  for (size_t i = 0; i < 256; i++) table[i] = static_cast<uint8_t>(i / 2);
  kiln_qu8_vlookup(3, x.data(), table.data(), y.data());
  EXPECT_EQ(y, (Bytes{0, 64, 127}));
  const auto as_signed = [](Bytes& bytes) { return reinterpret_cast<int8_t*>(bytes.data()); };
  kiln_qs8_vlookup(3, as_signed(x), as_signed(table), as_signed(y));
  kiln_qs8_vlookup(0, nullptr, nullptr, nullptr);
  EXPECT_EQ(y, (Bytes{64, 0, 63}));
}

}  // namespace
}  // namespace kiln
