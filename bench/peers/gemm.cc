// Races Kiln's matrix products on the shapes of real models. score.h describes the arguments.
//
// A job is named "TYPE FORM MxNxK". The type is f32 or int8. B is "packed" ahead of the call,
// "plain" ([k, n]) or "linear" ([n, k], as nn.Linear stores it), and peers get it in the same form.
// The filters "dot", "tiny" and "threads" choose those jobs. An argument M,N,K races that shape in
// every type and form.
#include <sched.h>
#include <unistd.h>

#include <cstring>

#include "bench/peers/gemm_product.h"
#include "include/kiln_pthreadpool.h"

namespace kiln::bench {
namespace {

// Integer sums are the same in any order, so only f32 has two entries for Kiln.
template <typename A>
void RaceShape(const Shape& shape) {
  const std::string type = Product<A>::kIsF32 ? "f32" : "int8";
  const Job job = {"Products, " + type, type + " " + shape.Name(), 0.85};
  if (!IsWanted(job.name + (shape.IsDotProducts() ? " dot" : ""))) return;
  const bool has_orders = Product<A>::kIsF32 && shape.IsDotProducts();
  const Product<A> product(shape);
  std::vector<Entrant> entrants = product.Peers();
  entrants.insert(entrants.begin(), product.Kiln(has_orders ? KILN_GEMM_ANY_ORDER : 0));
  if (!has_orders) return Report(job, Measure(entrants, 1));

  entrants.push_back(product.Kiln(0));
  std::vector<Result> results = Measure(entrants, 1);
  const Result in_order = results.back();
  results.pop_back();
  Report({job.section, job.name + ", any order", job.target}, results);
  results[0] = in_order;
  Report({"Dot products in order, f32", job.name, shape.m * shape.n >= 32 ? 0.45 : 0}, results);
}

void RaceBothTypes(const Shape& shape) {
  RaceShape<float>(shape);
  shape.follows_relu ? RaceShape<uint8_t>(shape) : RaceShape<int8_t>(shape);
}

void RaceTiny(size_t side, double target) {
  const Shape shape = {kPlain, side, side, side};
  const Job job = {"Tiny products", "f32 " + shape.Name(), target, 64};
  if (!IsWanted(job.name + " tiny")) return;
  const Product<float> product(shape);
  const size_t repeats = job.repeats;
  const std::vector<Result> results = Measure(
      {product.KilnPlanned(repeats), product.Kiln(0, repeats), product.Libxsmm(repeats)}, repeats);
  Report(job, {results[0], results[2]});
  Report({"Tiny products with no plan", job.name + ", no plan"}, {results[1], results[2]});
}

template <typename A>
void RaceThreads(const std::string& type) {
  const Shape shape = {kPlain, 1024, 1024, 1024};
  const Job job = {kAgainstItself, type + " " + shape.Name() + ", two threads", 1.8};
  if (IsCapped() || !IsWanted(type + " threads")) return;
  // Held to one core, two threads would only take turns.
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0 && CPU_COUNT(&cores) < 2) return;
  pthreadpool_t pool = pthreadpool_create(2);
  const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
  const Product<A> product(shape);
  Entrant alone = product.Kiln(0);
  alone.name = "Kiln, one thread";
  Report(job, Measure({product.Kiln(0, 1, &parallel), alone}, 1));
  pthreadpool_destroy(pool);
}

// OpenBLAS reads its settings as it loads, so the program starts again if they are not right. Some
// machines set these to hold it to older kernels than it can run.
void StartOpenblas(char** argv) {
  const std::pair<const char*, const char*> wanted[] = {
      {"OPENBLAS_CORETYPE", IsCapped() ? "Haswell" : nullptr},
      {"OPENBLAS_L2_SIZE", nullptr},
      {"OPENBLAS_NUM_THREADS", "1"}};
  bool is_right = true;
  for (const auto& [name, value] : wanted) {
    const char* now = std::getenv(name);
    is_right &= now == nullptr || value == nullptr ? now == value : std::strcmp(now, value) == 0;
    value == nullptr ? unsetenv(name) : setenv(name, value, 1);
  }
  Require(is_right || execv("/proc/self/exe", argv) == 0, "starting again");
}

// Takes the arguments of the form M,N,K out of the filters.
std::vector<Shape> OwnShapes() {
  std::vector<Shape> shapes;
  std::vector<std::string> filters;
  for (const std::string& argument : settings.filters) {
    size_t m = 0, n = 0, k = 0;
    if (std::sscanf(argument.c_str(), "%zu,%zu,%zu", &m, &n, &k) == 3) {
      Require(std::min({m, n, k}) > 0 && std::max({m, n, k}) <= 65536, "sizes are 1 to 65536");
      for (const Form form : {kPacked, kLinear, kPlain}) shapes.push_back({form, m, n, k});
    } else {
      filters.push_back(argument);
    }
  }
  settings.filters = filters;
  return shapes;
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer that cannot be set up should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartOpenblas(argv);
  StartDnnl();
  libxsmm_init();
  if (IsCapped()) libxsmm_set_target_arch("hsw");
  std::fprintf(stderr, "Kernels: Kiln %s and %s, OpenBLAS %s, libxsmm %s.\n",
               kiln_kernel_best("f32-gemm", kiln_cpu_detect(), 0)->isa,
               kiln_kernel_best("i8-gemm", kiln_cpu_detect(), 0)->isa, openblas_get_corename(),
               libxsmm_get_target_arch());

  const std::vector<Shape> own = OwnShapes();
  for (const Shape& shape : own) RaceBothTypes(shape);
  if (!own.empty()) return Finish();
  for (const Shape& shape : kShapes) RaceBothTypes(shape);
  RaceTiny(4, 0);
  RaceTiny(8, 0.8);
  RaceTiny(16, 0.9);
  RaceThreads<float>("f32");
  RaceThreads<int8_t>("int8");
  return Finish();
}
