#include "bench/matrix.h"

namespace kiln::bench {
namespace {

const bool registered = AtStart(RegisterProducts<S8Products>);

}  // namespace
}  // namespace kiln::bench
