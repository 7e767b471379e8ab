#include "examples/amp/nam_wavenet.h"

#include "examples/amp/wavenet.h"

// Features that an array may name, if they are not `active`.
#define INACTIVE_FEATURES                                                                        \
  "head1x1", "conv_pre_film", "conv_post_film", "input_mixin_pre_film", "input_mixin_post_film", \
      "activation_pre_film", "activation_post_film", "layer1x1_post_film", "head1x1_post_film"

// A setting is one value for all layers, or a list with one for each.
static node for_layer(node setting, size_t layer, size_t layers) {
  if (!cJSON_IsArray(setting.json)) return setting;
  if (length_of(setting) != layers)
    REFUSE(setting, "has %zu values, but there are %zu dilations", length_of(setting), layers);
  return element(setting, cJSON_GetArrayItem(setting.json, (int)layer), layer);
}

static void require_one_if_set(node at) {
  if (is_set(at) && size_of(at) != 1) refuse_value(at, "1");
}

static void require_plain_array(node array, size_t channels) {
  static const char* const inactive[] = {INACTIVE_FEATURES};
  require_known_keys(
      array,
      (const char*[]){"input_size", "condition_size", "channels", "kernel_size", "kernel_sizes",
                      "dilations", "activation", "head", "head_size", "head_bias", "gated",
                      "gating_mode", "secondary_activation", "bottleneck", "layer1x1",
                      "groups_input", "groups_input_mixin", INACTIVE_FEATURES, NULL});
  for (size_t i = 0; i < sizeof(inactive) / sizeof(*inactive); i++) {
    const node feature = member(array, inactive[i]);
    if (is_set(feature) && truth_of(member(feature, "active")))
      REFUSE(feature, "is a feature that this program does not support");
  }
  const node gated = member(array, "gated"), bottleneck = member(array, "bottleneck");
  if (is_set(gated) && truth_of(gated)) refuse_value(gated, "false");
  if (is_set(bottleneck))
    require_size(bottleneck, channels, "this program does not support a bottleneck");
  require_size(member(array, "condition_size"), 1, "the only condition is the audio");
  require_one_if_set(member(array, "groups_input"));
  require_one_if_set(member(array, "groups_input_mixin"));
  const node residual = member(array, "layer1x1");
  if (!is_set(residual)) return;
  require_known_keys(residual, (const char*[]){"active", "groups", NULL});
  if (!truth_of(member(residual, "active"))) refuse_value(member(residual, "active"), "true");
  require_one_if_set(member(residual, "groups"));
}

static void read_activation(node given, wavenet_layer_config* layer) {
  const int is_object = cJSON_IsObject(given.json);
  const node type = is_object ? member(given, "type") : given;
  const int leaks = is_text(type, "LeakyReLU");
  if (!leaks && !is_text(type, "ReLU") && !is_text(type, "Tanh"))
    refuse_value(type, "\"Tanh\", \"ReLU\" and \"LeakyReLU\"");
  if (is_object)
    require_known_keys(given, (const char*[]){"type", leaks ? "negative_slope" : NULL, NULL});
  const node slope = member(given, "negative_slope");
  layer->slope = is_set(slope) ? float_of(slope) : leaks ? 0.01f : 0;
  layer->activation = is_text(type, "Tanh") ? KILN_ACT_TANH
                      : layer->slope != 0   ? KILN_ACT_LEAKY_RELU
                                            : KILN_ACT_RELU;
}

// The newer of two keys that say the same, or else the older.
static node either(node array, const char* newer, const char* older) {
  const node found = member(array, newer), old = member(array, older);
  if (is_set(found) && is_set(old)) REFUSE(old, "is given together with %s", newer);
  return is_set(found) ? found : old;
}

static void read_layers(node array, wavenet_array_config* sizes) {
  const node dilations = member(array, "dilations"),
             kernels = either(array, "kernel_sizes", "kernel_size");
  const int has_list = is_set(member(array, "kernel_sizes"));
  const size_t count = sizes->count = length_of(dilations);
  sizes->layers = allocate(count, sizeof(wavenet_layer_config));
  for (size_t i = 0; i < count; i++) {
    const node gating = for_layer(member(array, "gating_mode"), i, count);
    const node second = for_layer(member(array, "secondary_activation"), i, count);
    if (is_set(gating) && !is_text(gating, "none")) refuse_value(gating, "\"none\"");
    if (is_set(second)) refuse_value(second, "null");
    sizes->layers[i].dilation = size_of(for_layer(dilations, i, count));
    sizes->layers[i].kernel = size_of(has_list ? for_layer(kernels, i, count) : kernels);
    read_activation(for_layer(member(array, "activation"), i, count), &sizes->layers[i]);
  }
}

// Returns its number of outputs.
static node read_head(node array, wavenet_array_config* sizes) {
  const node size = either(array, "head", "head_size"), bias = either(array, "head", "head_bias");
  const int is_new = is_set(member(array, "head"));
  if (is_new)
    require_known_keys(size, (const char*[]){"out_channels", "kernel_size", "bias", NULL});
  sizes->head_kernel = is_new ? size_of(member(size, "kernel_size")) : 1;
  sizes->has_head_bias = truth_of(is_new ? member(bias, "bias") : bias);
  return is_new ? member(size, "out_channels") : size;
}

amp_model* nam_load_wavenet(node config, node list) {
  // The last weight repeats head_scale, and is the one that counts.
  require_known_keys(config, (const char*[]){"layers", "head_scale", NULL});
  const node arrays = member(config, "layers");
  wavenet_config sizes = {.count = length_of(arrays)};
  sizes.arrays = allocate(sizes.count, sizeof(wavenet_array_config));
  node outputs = arrays;
  const cJSON* each = arrays.json->child;
  for (size_t a = 0; a < sizes.count; a++, each = each->next) {
    const node array = element(arrays, each, a), inputs = member(array, "input_size");
    wavenet_array_config* own = &sizes.arrays[a];
    own->channels = size_of(member(array, "channels"));
    require_plain_array(array, own->channels);
    if (a == 0) {
      require_size(inputs, 1, "the only input is the audio");
    } else {
      require_size(inputs, own[-1].channels, "the channels of the array before");
      require_size(outputs, own->channels, "the channels of the next array");
    }
    read_layers(array, own);
    outputs = read_head(array, own);
  }
  require_size(outputs, 1, "the only output is the audio");
  float* weights = read_weights(list, wavenet_weight_count(&sizes));
  amp_model* model = wavenet_create(&sizes, weights);
  free(weights);
  for (size_t a = 0; a < sizes.count; a++) free(sizes.arrays[a].layers);
  free(sizes.arrays);
  return model;
}
