"""Int8 ResNet-18 and MobileNetV2 on Kiln, onnxruntime and LiteRT, for races and tests."""
