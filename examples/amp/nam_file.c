#include "examples/amp/nam_file.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <float.h>
#include <string.h>

#include "examples/amp/fail.h"
#include "examples/amp/lstm.h"
#include "examples/amp/wavenet.h"

enum { DEFAULT_SAMPLE_RATE = 48000, LARGEST_SIZE = 1 << 20 };

// A part of the file, and its name for messages.
typedef struct node {
  const cJSON* json;  // Null if the file lacks it.
  const char* path;
  char name[128];
} node;

#define REFUSE(at, ...)                                                                 \
  (fprintf(stderr, "amp: %s: %s ", (at).path, (at).name), fprintf(stderr, __VA_ARGS__), \
   fputc('\n', stderr), exit(1))

static node member(node parent, const char* key) {
  node found = {cJSON_GetObjectItemCaseSensitive(parent.json, key), parent.path, ""};
  snprintf(found.name, sizeof(found.name), "%.60s%s%.60s", parent.name, parent.name[0] ? "." : "",
           key);
  return found;
}

static node element(node parent, const cJSON* json, size_t index) {
  node found = {json, parent.path, ""};
  snprintf(found.name, sizeof(found.name), "%.60s[%zu]", parent.name, index);
  return found;
}

static int is_set(node at) { return at.json != NULL && !cJSON_IsNull(at.json); }

static _Noreturn void refuse_value(node at, const char* wanted) {
  if (at.json == NULL) REFUSE(at, "is missing");
  const char* text = cJSON_PrintUnformatted(at.json);
  REFUSE(at, "is %.80s%s, but this program supports only %s", text, strlen(text) > 80 ? "..." : "",
         wanted);
}

static size_t size_of(node at) {
  const double value = cJSON_GetNumberValue(at.json);  // NaN for any other type.
  if (!(value >= 1 && value <= LARGEST_SIZE) || value != (double)(size_t)value) {
    refuse_value(at, "a whole number from 1 to 1048576");
  }
  return (size_t)value;
}

static size_t length_of(node at) {
  if (!cJSON_IsArray(at.json) || at.json->child == NULL)
    refuse_value(at, "a list that is not empty");
  return (size_t)cJSON_GetArraySize(at.json);
}

static int is_text(node at, const char* text) {
  return cJSON_IsString(at.json) && strcmp(at.json->valuestring, text) == 0;
}

static void require_size(node at, size_t size, const char* why) {
  if (size_of(at) != size) REFUSE(at, "is %zu, but must be %zu: %s", size_of(at), size, why);
}

// Any other key that is set could change what the weights mean. `known` ends in null.
static void require_known_keys(node object, const char* const* known) {
  if (!cJSON_IsObject(object.json)) refuse_value(object, "an object");
  for (const cJSON* each = object.json->child; each != NULL; each = each->next) {
    const char* const* key = known;
    while (*key != NULL && strcmp(*key, each->string) != 0) key++;
    if (*key == NULL && !cJSON_IsNull(each)) {
      REFUSE(member(object, each->string), "is a feature that this program does not support");
    }
  }
}

// Other versions of the format may give the same keys another meaning.
static void require_known_version(node version) {
  if (!is_set(version)) return;
  const char* text = cJSON_IsString(version.json) ? version.json->valuestring : "";
  if (strncmp(text, "0.5.", 4) != 0 && strncmp(text, "0.6.", 4) != 0 &&
      strncmp(text, "0.7.", 4) != 0) {
    refuse_value(version, "0.5.x to 0.7.x");
  }
}

static float* read_weights(node list, double needed) {
  if (!cJSON_IsArray(list.json)) refuse_value(list, "a list");
  const size_t count = (size_t)cJSON_GetArraySize(list.json);
  if ((double)count != needed)
    REFUSE(list, "has %zu values, but the config needs %.0f", count, needed);
  float* weights = allocate(count, sizeof(float));
  size_t i = 0;
  for (const cJSON* each = list.json->child; each != NULL; each = each->next, i++) {
    const double value = cJSON_GetNumberValue(each);
    if (!(value >= -FLT_MAX && value <= FLT_MAX))
      REFUSE(element(list, each, i), "is not a finite float");
    weights[i] = (float)value;
  }
  return weights;
}

static amp_model* load_lstm(node config, node list, size_t sample_rate) {
  require_known_keys(config, (const char*[]){"input_size", "hidden_size", "num_layers", NULL});
  require_size(member(config, "input_size"), 1, "the only input is the audio");
  const lstm_config sizes = {.layers = size_of(member(config, "num_layers")),
                             .hidden = size_of(member(config, "hidden_size"))};
  float* weights = read_weights(list, lstm_weight_count(&sizes));
  amp_model* model = lstm_create(&sizes, weights, sample_rate);
  free(weights);
  return model;
}

static wavenet_array_config read_array(node array) {
  require_known_keys(
      array, (const char*[]){"input_size", "condition_size", "head_size", "channels", "kernel_size",
                             "dilations", "activation", "gated", "head_bias", NULL});
  const node activation = member(array, "activation"), gated = member(array, "gated");
  const node head_bias = member(array, "head_bias"), dilations = member(array, "dilations");
  if (!is_text(activation, "Tanh")) refuse_value(activation, "\"Tanh\"");
  if (is_set(gated) && !cJSON_IsFalse(gated.json)) refuse_value(gated, "false");
  if (!cJSON_IsBool(head_bias.json)) refuse_value(head_bias, "true or false");
  require_size(member(array, "condition_size"), 1, "the only condition is the audio");
  wavenet_array_config sizes = {.channels = size_of(member(array, "channels")),
                                .kernel = size_of(member(array, "kernel_size")),
                                .layers = length_of(dilations),
                                .has_head_bias = cJSON_IsTrue(head_bias.json)};
  sizes.dilations = allocate(sizes.layers, sizeof(size_t));
  size_t i = 0;
  for (const cJSON* each = dilations.json->child; each != NULL; each = each->next, i++) {
    sizes.dilations[i] = size_of(element(dilations, each, i));
  }
  return sizes;
}

// Each array's input and head must fit its neighbours.
static void require_chain(node arrays, const wavenet_config* sizes) {
  const cJSON* each = arrays.json->child;
  for (size_t a = 0; a < sizes->count; a++, each = each->next) {
    const node array = element(arrays, each, a);
    const node inputs = member(array, "input_size"), head = member(array, "head_size");
    if (a == 0) require_size(inputs, 1, "the only input is the audio");
    if (a != 0)
      require_size(inputs, sizes->arrays[a - 1].channels, "the channels of the array before");
    if (a + 1 == sizes->count) require_size(head, 1, "the only output is the audio");
    if (a + 1 != sizes->count)
      require_size(head, sizes->arrays[a + 1].channels, "the channels of the next array");
  }
}

static amp_model* load_wavenet(node config, node list) {
  // The last weight repeats head_scale, and is the one that counts.
  require_known_keys(config, (const char*[]){"layers", "head_scale", NULL});
  const node arrays = member(config, "layers");
  wavenet_config sizes = {.count = length_of(arrays)};
  sizes.arrays = allocate(sizes.count, sizeof(wavenet_array_config));
  const cJSON* each = arrays.json->child;
  for (size_t a = 0; a < sizes.count; a++, each = each->next) {
    sizes.arrays[a] = read_array(element(arrays, each, a));
  }
  require_chain(arrays, &sizes);
  float* weights = read_weights(list, wavenet_weight_count(&sizes));
  amp_model* model = wavenet_create(&sizes, weights);
  free(weights);
  for (size_t a = 0; a < sizes.count; a++) free(sizes.arrays[a].dilations);
  free(sizes.arrays);
  return model;
}

// The file's bytes, and then a zero.
static char* read_text(const char* path, size_t* length) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) FAIL("%s: %s", path, strerror(errno));
  char* text = NULL;
  *length = 0;
  for (size_t room = 1 << 16; text == NULL || !feof(file); room *= 2) {
    char* larger = realloc(text, room + 1);
    if (larger == NULL) FAIL("%s: there is no memory for it", path);
    text = larger;
    *length += fread(text + *length, 1, room - *length, file);
    if (ferror(file)) FAIL("%s: %s", path, strerror(errno));
  }
  fclose(file);
  text[*length] = '\0';
  return text;
}

amp_model* nam_load(const char* path, size_t* sample_rate) {
  size_t length = 0;
  char* text = read_text(path, &length);
  const char* end = text;
  cJSON* json = cJSON_ParseWithLengthOpts(text, length + 1, &end, 1);  // It skips a BOM.
  if (json == NULL) {
    FAIL("%s: it is not a .nam file: its JSON %s at byte %td", path,
         end >= text + length ? "is cut short" : "is invalid", end - text);
  }
  free(text);
  if (!cJSON_IsObject(json)) FAIL("%s: it is not a .nam file: its JSON is not an object", path);

  const node root = {json, path, ""};
  const node architecture = member(root, "architecture"), rate = member(root, "sample_rate");
  const node config = member(root, "config"), weights = member(root, "weights");
  const int is_lstm = is_text(architecture, "LSTM");
  if (!is_lstm && !is_text(architecture, "WaveNet"))
    refuse_value(architecture, "\"LSTM\" and \"WaveNet\"");
  require_known_version(member(root, "version"));
  require_known_keys(root, (const char*[]){"version", "metadata", "architecture", "config",
                                           "weights", "sample_rate", NULL});
  *sample_rate = is_set(rate) ? size_of(rate) : DEFAULT_SAMPLE_RATE;
  amp_model* model =
      is_lstm ? load_lstm(config, weights, *sample_rate) : load_wavenet(config, weights);
  cJSON_Delete(json);
  return model;
}
