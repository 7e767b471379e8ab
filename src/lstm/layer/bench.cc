#include "bench/recurrent.h"

namespace kiln::bench {
namespace {

const bool registered = AtStart([] { RegisterLayer("lstm-layer", /*is_lstm=*/true); });

}  // namespace
}  // namespace kiln::bench
