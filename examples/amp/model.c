#include "examples/amp/model.h"

#include "examples/amp/fail.h"

enum { CACHE_LINE = 64 };

struct amp_allocation {
  struct amp_allocation* next;
};

void* amp_allocate(amp_model* model, size_t count, size_t size) {
  const size_t spare = sizeof(struct amp_allocation) + CACHE_LINE;
  struct amp_allocation* allocation = allocate(count + (spare + size - 1) / size, size);
  allocation->next = model->allocations;
  model->allocations = allocation;
  char* memory = (char*)(allocation + 1);
  return memory + (0 - (uintptr_t)memory) % CACHE_LINE;
}

void amp_destroy(amp_model* model) {
  while (model->allocations != NULL) {
    struct amp_allocation* next = model->allocations->next;
    free(model->allocations);
    model->allocations = next;
  }
  free(model);
}

void amp_start(amp_model* model) {
  const float silence[AMP_BLOCK] = {0};
  float unheard[AMP_BLOCK];
  model->reset(model);
  for (size_t left = model->settling_samples, count = 0; left != 0; left -= count) {
    count = left < AMP_BLOCK ? left : AMP_BLOCK;
    model->process(model, count, silence, unheard);
  }
}
