// The adapter of kiln_pthreadpool.h, on targets that have that library.
#ifdef KILN_HAVE_PTHREADPOOL
#include <atomic>

#include "include/kiln_pthreadpool.h"
#include "test/harness/flush.h"
#include "test/harness/matrix.h"
#include "test/harness/products.h"

namespace kiln {
namespace {

template <typename T>
class OnAPthreadpool : public testing::Test {};

using BothTypes = testing::Types<F32Products, S8Products>;
TYPED_TEST_SUITE(OnAPthreadpool, BothTypes);

TYPED_TEST(OnAPthreadpool, AProductHasTheSameBits) {
  const size_t size = 200;
  const auto a = Random(1).Vector<typename TypeParam::Input>(size * size, -100, 100);
  const auto run = [&](const kiln_parallel* parallel) {
    std::vector<typename TypeParam::Output> c(size * size);
    typename TypeParam::Options options = {};
    options.parallel = parallel;
    EXPECT_EQ(TypeParam::kMultiply(size, size, size, a.data(), size, a.data(), size, c.data(), size,
                                   &options),
              KILN_OK);
    return c;
  };
  pthreadpool_t pool = pthreadpool_create(3);
  const kiln_parallel three = kiln_parallel_from_pthreadpool(pool);
  const kiln_parallel none = kiln_parallel_from_pthreadpool(nullptr);
  EXPECT_EQ(three.threads, 3U);
  EXPECT_TRUE(run(&three) == run(nullptr));
  EXPECT_TRUE(run(&none) == run(nullptr));
  pthreadpool_destroy(pool);
}

// Holds each task until all have started, or the calling thread could take them all.
void OneTaskOnEachThread(void* context, kiln_task task, void* argument, size_t count) {
  struct Call {
    kiln_task task;
    void* argument;
    std::atomic<size_t> absent;
  } call = {task, argument, count};
  const auto held = [](void* shared, size_t index) {
    Call& call = *static_cast<Call*>(shared);
    for (call.absent--; call.absent != 0;) std::this_thread::yield();
    call.task(call.argument, index);
  };
  const auto* pool = static_cast<const kiln_parallel*>(context);
  pool->parallel_for(pool->context, held, &call, count);
}

TEST(Pthreadpool, FollowsTheCallersFlushToZero) {
  if (kFlushBits == 0) GTEST_SKIP() << "This target has no flush-to-zero.";
  const size_t size = 96;
  const std::vector<float> a(size * size, 1e10f);
  const std::vector<float> b(size * size, 1e-40f);
  const auto run = [&](uint64_t mode, const kiln_parallel* parallel) {
    std::vector<float> c(size * size);
    kiln_f32_gemm_options options = {};
    options.parallel = parallel;
    const uint64_t usual = FloatMode();
    SetFloatMode(mode);
    EXPECT_EQ(
        kiln_f32_gemm(size, size, size, a.data(), size, b.data(), size, c.data(), size, &options),
        KILN_OK);
    EXPECT_EQ(FloatMode(), mode);
    SetFloatMode(usual);
    return c;
  };
  const uint64_t gradual = FloatMode() & ~kFlushBits;
  const uint64_t flush = gradual | kFlushBits;
  ASSERT_FALSE(run(flush, nullptr) == run(gradual, nullptr));

  for (const uint64_t pools_mode : {gradual, flush}) {
    // Threads inherit the mode in which they are made.
    SetFloatMode(pools_mode);
    pthreadpool_t pool = pthreadpool_create(2);
    SetFloatMode(gradual);
    kiln_parallel adapter = kiln_parallel_from_pthreadpool(pool);
    const kiln_parallel both = {OneTaskOnEachThread, &adapter, 2, {}};
    for (const uint64_t mode : {pools_mode, pools_mode ^ kFlushBits}) {
      EXPECT_TRUE(run(mode, &both) == run(mode, nullptr)) << pools_mode << ", " << mode;
    }

    // The pool's other users must find its threads as they left them.
    kiln_parallel direct = adapter;
    direct.parallel_for = [](void* context, kiln_task task, void* argument, size_t count) {
      pthreadpool_parallelize_1d(static_cast<pthreadpool_t>(context), task, argument, count, 0);
    };
    uint64_t modes[2] = {};
    const auto record = [](void* to, size_t i) { static_cast<uint64_t*>(to)[i] = FloatMode(); };
    OneTaskOnEachThread(&direct, record, modes, 2);
    EXPECT_EQ(modes[0] | modes[1], pools_mode);
    pthreadpool_destroy(pool);
  }
}

}  // namespace
}  // namespace kiln
#endif
