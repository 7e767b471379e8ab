// The task runner, and the grid that gives it several tasks for each thread.
#include <atomic>
#include <tuple>

#include "test/harness/matrix.h"

extern "C" {
#include "src/runtime/grid.h"
}

namespace kiln {
namespace {

constexpr size_t kLargeScratch = KILN_GEMM_STACK_BYTES + KILN_ALIGNMENT;

struct Tally {
  size_t scratch_bytes;
  mutable std::vector<std::atomic<int>> runs;
  mutable std::atomic<int> faults{0};
};

// Fills its scratch, and finds it unchanged.
void Scribble(const void* argument, size_t index, char* scratch) {
  const Tally& tally = *static_cast<const Tally*>(argument);
  tally.runs[index]++;
  tally.faults += reinterpret_cast<uintptr_t>(scratch) % KILN_ALIGNMENT != 0;
  volatile char* bytes = scratch;
  const char mark = static_cast<char>(index);
  for (size_t i = 0; i < tally.scratch_bytes; i++) bytes[i] = mark;
  for (size_t i = 0; i < tally.scratch_bytes; i++) tally.faults += bytes[i] != mark;
}

void Backward(void* /*context*/, kiln_task task, void* argument, size_t count) {
  while (count != 0) task(argument, --count);
}

// `Threads` starts every task at once, which is more than it says that it can.
TEST(Tasks, ThreadsRunEachOnceInScratchOfItsOwn) {
  for (const size_t threads : {1, 2, 3, 65}) {
    const Threads crowded(threads);
    const kiln_parallel backward = {Backward, nullptr, threads, {}};
    for (const size_t count : {threads, threads == 1 ? 1 : threads + 7}) {
      for (const size_t bytes : {size_t{KILN_GEMM_STACK_BYTES}, kLargeScratch}) {
        for (const kiln_parallel* parallel : {crowded.parallel(), &backward}) {
          const Tally tally = {bytes, std::vector<std::atomic<int>>(count)};
          const kiln_tasks tasks = {Scribble, &tally, count, threads, bytes};
          const size_t size = kiln_workspace_bytes(threads, bytes);
          char* workspace = SharedArena(3).Place<char>(size, true);
          ASSERT_EQ(kiln_run_tasks(&tasks, parallel, workspace, size), KILN_OK);
          EXPECT_EQ(tally.faults, 0) << count << " tasks on " << threads;
          for (const std::atomic<int>& runs : tally.runs) EXPECT_EQ(runs, 1);
        }
      }
    }
  }
}

TEST(Tasks, TooSmallAWorkspaceIsRefusedBeforeAnyWork) {
  const Threads threads(2);
  const Tally tally = {kLargeScratch, std::vector<std::atomic<int>>(8)};
  const kiln_tasks tasks = {Scribble, &tally, 8, 2, kLargeScratch};
  std::vector<char> workspace(kiln_workspace_bytes(2, kLargeScratch) - 1);
  EXPECT_EQ(kiln_run_tasks(&tasks, threads.parallel(), workspace.data(), workspace.size()),
            KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(threads.most_tasks(), 0U);
}

TEST(Grid, BoxesCoverEachOutputOnce) {
  Random random(7);
  for (int trial = 0; trial < 2000; trial++) {
    const size_t m = 1 + random.Below(3000), n = 1 + random.Below(3000);
    const size_t depth = 1 + random.Below(trial % 2 == 0 ? 10 : 4000);
    const size_t unit_m = 1 + random.Below(8), unit_n = 16 << random.Below(3);
    const kiln_parallel parallel = {Backward, nullptr, random.Below(20), {}};
    kiln_grid grid;
    kiln_grid_init(&grid, m, n, depth, unit_m, unit_n, random.Below(300), &parallel);
    ASSERT_LE(grid.threads, kiln_grid_threads(m, n, depth, &parallel));
    ASSERT_LE(grid.threads, grid.tasks);
    ASSERT_LE(grid.tasks, KILN_TASKS_PER_THREAD * std::max<size_t>(parallel.threads, 1));
    size_t row = 0, column = 0;
    for (size_t task = 0; task < grid.tasks; task++) {
      const kiln_box box = kiln_grid_box(&grid, task);
      ASSERT_EQ(std::tie(box.m0, box.n0), std::tie(row, column));
      ASSERT_TRUE(box.m != 0 && box.n != 0 && row % unit_m == 0 && column % unit_n == 0);
      column = (column + box.n) % n;
      row += column == 0 ? box.m : 0;
    }
    ASSERT_EQ(row, m);
  }
}

TEST(Grid, TheLayersOfModelsGiveEachThreadSeveralTasks) {
  for (const auto& [shape, threads] : {std::pair<Shape, size_t>{{1, 16384, 2048}, 4},
                                       {{1, 4096, 2048}, 2},
                                       {{128, 8192, 2048}, 4},
                                       {{1024, 1024, 1024}, 2},
                                       {{3136, 64, 576}, 4}}) {
    const kiln_parallel parallel = {Backward, nullptr, threads, {}};
    kiln_grid grid;
    kiln_grid_init(&grid, shape.m, shape.n, shape.k, 4, 16, 3 * KILN_FETCH_COST, &parallel);
    EXPECT_EQ(grid.threads, threads) << shape;
    EXPECT_GE(grid.tasks, 2 * threads) << shape;
  }
}

}  // namespace
}  // namespace kiln
