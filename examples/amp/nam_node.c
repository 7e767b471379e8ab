#include "examples/amp/nam_node.h"

#include <float.h>
#include <string.h>

enum { LARGEST_SIZE = 1 << 20 };

node member(node parent, const char* key) {
  node found = {cJSON_GetObjectItemCaseSensitive(parent.json, key), parent.path, ""};
  snprintf(found.name, sizeof(found.name), "%.180s%s%.60s", parent.name, parent.name[0] ? "." : "",
           key);
  return found;
}

node element(node parent, const cJSON* json, size_t index) {
  node found = {json, parent.path, ""};
  snprintf(found.name, sizeof(found.name), "%.220s[%zu]", parent.name, index);
  return found;
}

int is_set(node at) { return at.json != NULL && !cJSON_IsNull(at.json); }

_Noreturn void refuse_value(node at, const char* wanted) {
  if (at.json == NULL) REFUSE(at, "is missing");
  const char* text = cJSON_PrintUnformatted(at.json);
  REFUSE(at, "is %.80s%s, but this program supports only %s", text, strlen(text) > 80 ? "..." : "",
         wanted);
}

size_t size_of(node at) {
  const double value = cJSON_GetNumberValue(at.json);  // NaN for any other type.
  if (!(value >= 1 && value <= LARGEST_SIZE) || value != (double)(size_t)value) {
    refuse_value(at, "a whole number from 1 to 1048576");
  }
  return (size_t)value;
}

size_t length_of(node at) {
  if (!cJSON_IsArray(at.json) || at.json->child == NULL)
    refuse_value(at, "a list that is not empty");
  return (size_t)cJSON_GetArraySize(at.json);
}

int is_text(node at, const char* text) {
  return cJSON_IsString(at.json) && strcmp(at.json->valuestring, text) == 0;
}

void require_size(node at, size_t size, const char* why) {
  if (size_of(at) != size) REFUSE(at, "is %zu, but must be %zu: %s", size_of(at), size, why);
}

void require_known_keys(node object, const char* const* known) {
  if (!cJSON_IsObject(object.json)) refuse_value(object, "an object");
  for (const cJSON* each = object.json->child; each != NULL; each = each->next) {
    const char* const* key = known;
    while (*key != NULL && strcmp(*key, each->string) != 0) key++;
    if (*key == NULL && !cJSON_IsNull(each)) {
      REFUSE(member(object, each->string), "is a feature that this program does not support");
    }
  }
}

float float_of(node at) {
  const double value = cJSON_GetNumberValue(at.json);
  if (!(value >= -FLT_MAX && value <= FLT_MAX)) REFUSE(at, "is not a finite float");
  return (float)value;
}

int truth_of(node at) {
  if (!cJSON_IsBool(at.json)) refuse_value(at, "true or false");
  return cJSON_IsTrue(at.json);
}

float* read_weights(node list, double needed) {
  if (!cJSON_IsArray(list.json)) refuse_value(list, "a list");
  const size_t count = (size_t)cJSON_GetArraySize(list.json);
  if ((double)count != needed)
    REFUSE(list, "has %zu values, but the config needs %.0f", count, needed);
  float* weights = allocate(count, sizeof(float));
  size_t i = 0;
  for (const cJSON* each = list.json->child; each != NULL; each = each->next, i++) {
    weights[i] = float_of(element(list, each, i));
  }
  return weights;
}
