#include "bench/recurrent.h"

namespace kiln::bench {
namespace {

const bool registered = AtStart([] { RegisterLayer("gru-layer", /*is_lstm=*/false); });

}  // namespace
}  // namespace kiln::bench
