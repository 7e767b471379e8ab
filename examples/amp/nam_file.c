#include "examples/amp/nam_file.h"

#include <errno.h>
#include <string.h>

#include "examples/amp/lstm.h"
#include "examples/amp/nam_wavenet.h"

enum { DEFAULT_SAMPLE_RATE = 48000 };

// Other versions of the format may give the same keys another meaning.
static void require_known_version(node version) {
  if (!is_set(version)) return;
  const char* text = cJSON_IsString(version.json) ? version.json->valuestring : "";
  if (strncmp(text, "0.5.", 4) != 0 && strncmp(text, "0.6.", 4) != 0 &&
      strncmp(text, "0.7.", 4) != 0) {
    refuse_value(version, "0.5.x to 0.7.x");
  }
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

// The first whose max_value is above the size, or else the last.
static node choose_submodel(node config, double size) {
  require_known_keys(config, (const char*[]){"submodels", NULL});
  const node submodels = member(config, "submodels");
  const size_t count = length_of(submodels);
  const cJSON* each = submodels.json->child;
  for (size_t i = 0;; i++, each = each->next) {
    const node entry = element(submodels, each, i), most = member(entry, "max_value");
    require_known_keys(entry, (const char*[]){"max_value", "model", NULL});
    if (float_of(most) > (float)size || i + 1 == count) return member(entry, "model");
  }
}

// Checks what every model has, also one inside a container. A rate of 0 is unknown so far.
static void read_header(node model, size_t* sample_rate) {
  const node architecture = member(model, "architecture"), rate = member(model, "sample_rate");
  if (!is_text(architecture, "LSTM") && !is_text(architecture, "WaveNet") &&
      !is_text(architecture, "SlimmableContainer")) {
    refuse_value(architecture, "\"LSTM\", \"WaveNet\" and \"SlimmableContainer\"");
  }
  require_known_version(member(model, "version"));
  require_known_keys(model, (const char*[]){"version", "metadata", "architecture", "config",
                                            "weights", "sample_rate", NULL});
  if (!is_set(rate) || cJSON_GetNumberValue(rate.json) == -1) return;
  if (*sample_rate != 0) require_size(rate, *sample_rate, "the container's");
  *sample_rate = size_of(rate);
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

amp_model* nam_load(const char* path, double size, size_t* sample_rate) {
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

  node chosen = {json, path, ""};
  int has_rate = 0;
  for (*sample_rate = 0;; chosen = choose_submodel(member(chosen, "config"), size)) {
    read_header(chosen, sample_rate);
    has_rate |= is_set(member(chosen, "sample_rate"));
    if (!is_text(member(chosen, "architecture"), "SlimmableContainer")) break;
    if (is_set(member(chosen, "weights"))) free(read_weights(member(chosen, "weights"), 0));
  }
  if (!has_rate) *sample_rate = DEFAULT_SAMPLE_RATE;
  const node config = member(chosen, "config"), weights = member(chosen, "weights");
  amp_model* model =
      is_text(member(chosen, "architecture"), "LSTM")
          ? load_lstm(config, weights, *sample_rate != 0 ? *sample_rate : DEFAULT_SAMPLE_RATE)
          : nam_load_wavenet(config, weights);
  cJSON_Delete(json);
  return model;
}
