// Parts of a .nam file's JSON. Whatever is not as asked for ends the program, with the part's name.
#ifndef KILN_EXAMPLES_AMP_NAM_NODE_H_
#define KILN_EXAMPLES_AMP_NAM_NODE_H_

#include <cjson/cJSON.h>

#include "examples/amp/fail.h"

typedef struct node {
  const cJSON* json;  // Null if the file lacks it.
  const char* path;
  char name[256];
} node;

#define REFUSE(at, ...)                                                                 \
  (fprintf(stderr, "amp: %s: %s ", (at).path, (at).name), fprintf(stderr, __VA_ARGS__), \
   fputc('\n', stderr), exit(1))

node member(node parent, const char* key);
node element(node parent, const cJSON* json, size_t index);

int is_set(node at);
int is_text(node at, const char* text);

_Noreturn void refuse_value(node at, const char* wanted);

size_t size_of(node at);
size_t length_of(node at);
float float_of(node at);
int truth_of(node at);

void require_size(node at, size_t size, const char* why);

// Any other key that is set could change what the weights mean. `known` ends in null.
void require_known_keys(node object, const char* const* known);

// The caller frees them.
float* read_weights(node list, double needed);

#endif  // KILN_EXAMPLES_AMP_NAM_NODE_H_
