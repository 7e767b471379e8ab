// What a sweep measures besides Kiln.
#ifndef KILN_TEST_SWEEP_SUBJECTS_H_
#define KILN_TEST_SWEEP_SUBJECTS_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::sweep {

struct Subject {
  std::string name;
  std::function<void()> run;
};

// Functions from `x` to `y`, each of which holds kBlock elements and some padding.
std::vector<Subject> PeersOf(std::string_view op, const void* x, void* y);

}  // namespace kiln::sweep

#endif  // KILN_TEST_SWEEP_SUBJECTS_H_
