#include "test/sweep/subjects.h"

namespace kiln::sweep {

std::vector<Subject> PeersOf(std::string_view /*op*/, const void* /*x*/, void* /*y*/) { return {}; }

}  // namespace kiln::sweep
