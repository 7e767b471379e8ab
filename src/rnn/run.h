// The entry point that the LSTM and GRU layers share.
#ifndef KILN_RNN_RUN_H_
#define KILN_RNN_RUN_H_

#include "call.h"

// The gates of a call with no workspace.
#define KILN_RNN_STACK_FLOATS 4096

// Checks the call, finds memory for it, and starts the time loop on each thread.
KILN_INTERNAL kiln_status kiln_rnn_run(const kiln_rnn_call* call);

#endif  // KILN_RNN_RUN_H_
