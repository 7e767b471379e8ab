#include "bench/matrix.h"

namespace kiln::bench {
namespace {

const bool registered = AtStart(RegisterProducts<F32Products>);

}  // namespace
}  // namespace kiln::bench
