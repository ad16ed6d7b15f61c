show_versions: python -c "import tensorflow as tf; print(tf.version.GIT_VERSION, tf.version.VERSION)"
slow_import: true
cpu_builds: {tensorflow: tensorflow-cpu, tf-nightly: tf-nightly-cpu}

aliases:
  tf: import tensorflow as tf
  hub: import tensorflow_hub as hub
  tfa: import tensorflow_addons as tfa
  tfds: import tensorflow_datasets as tfds
  tfp: import tensorflow_probability as tfp
imports:
  keras: from tensorflow import keras
  tnp: import tensorflow.experimental.numpy as tnp
  K: from tensorflow.keras import backend as K
  backend: from tensorflow.keras import backend
  activations: from tensorflow.keras import activations
  callbacks: from tensorflow.keras import callbacks
  initializers: from tensorflow.keras import initializers
  layers: from tensorflow.keras import layers
  losses: from tensorflow.keras import losses
  metrics: from tensorflow.keras import metrics
  models: from tensorflow.keras import models
  optimizers: from tensorflow.keras import optimizers
  regularizers: from tensorflow.keras import regularizers
namespaces:
  - tensorflow.keras.layers
  - tensorflow.keras.models
  - tensorflow.keras.optimizers
  - tensorflow.keras.losses
  - tensorflow.keras.metrics
  - tensorflow.keras.callbacks
  - tensorflow.keras.utils
  - tensorflow.keras.regularizers
  - tensorflow.keras.initializers
  - tensorflow.keras.constraints
  - tensorflow.keras.applications
  - tensorflow.keras.datasets
  - tensorflow.keras.preprocessing.image
  - tensorflow.keras.preprocessing.text
  - tensorflow.keras.preprocessing.sequence
  - tensorflow.keras

spellings:
  - pattern: '\bid=\d+,? ?'
  - pattern: '(?s)<tf\.Tensor: shape=(\([^()]*\)), dtype=(\w+), numpy=\s*(?:array\((.*?)(?:,\s*dtype=\w+)?\)|([^>]*))>'
    replacement: 'tf.Tensor(\3\4, shape=\1, dtype=\2)'
  - {pattern: '\bSymbolicTensor\b', replacement: Tensor}
  - {pattern: '(__inference_\w+?)_\d+\b', replacement: '\1'}
noise:
  - '^(\d{4}-\d\d-\d\d [\d:.]+ [IWE] |[IWE]\d{4} [\d:.]+ )'
  - '^(WARNING: All log messages|To enable the following instructions|INFO:tensorflow:)'
  - '^(=== Source Location Trace: ===|external/[\w/]+\.cc:\d+$)'

renamed:
  - {versions: ">=2.9", pattern: '\bexperimental_compile ?=', replacement: jit_compile=}
  - {versions: ">=2.4", pattern: '\.experimental_run_v2\(', replacement: .run(}
  - {versions: ">=2.16", pattern: '\blayers\.experimental\.preprocessing\.', replacement: layers.}

repairs:
  - pattern: '\bhub\.KerasLayer\(\s*(?:handle ?= ?)?(?:["'']http[^"'']*["'']|\w+(?=\s*[,)]))'
    replacement: hub.KerasLayer(stand_in_model
    when: 'https?://(?:tfhub\.dev|www\.kaggle\.com)'
    says: used a model that does nothing in place of the download from TensorFlow Hub
    stand_in: stand-in data
    define: |
      def stand_in_model(inputs):
          return inputs
  - pattern: '\b(?:tfds|tensorflow_datasets)\.load\((?=\s*(?:name ?= ?)?(?:\w+\s*[,)]|["''](?:(?:fashion_)?mnist|cifar100?|imdb_reviews)["'':]))'
    replacement: stand_in_load(
    says: used random data in place of the dataset's download
    stand_in: stand-in data
    define: |
      def stand_in_load(name, split=None, as_supervised=False, with_info=False, batch_size=None,
                        **ignored):
          import numpy, tensorflow, types
          image, classes = {
              "mnist": ((28, 28, 1), 10), "fashion_mnist": ((28, 28, 1), 10), "imdb_reviews": ((), 2),
              "cifar10": ((32, 32, 3), 10), "cifar100": ((32, 32, 3), 100)}[name.split(":")[0]]
          draw, rows = numpy.random.RandomState(0).randint, 256
          x = draw(0, 256, (rows,) + image, "uint8") if image else ["some made up words"] * rows
          y = draw(0, classes, rows)
          data = tensorflow.data.Dataset.from_tensor_slices(
              (x, y) if as_supervised else {"image" if image else "text": x, "label": y})
          data = data.batch(batch_size) if batch_size else data
          if isinstance(split, (list, tuple)):
              data = [data for _ in split]
          elif split is None:
              data = {"train": data, "test": data}
          part = types.SimpleNamespace(num_examples=rows, num_classes=classes)
          info = types.SimpleNamespace(splits={"train": part, "test": part}, features={"label": part})
          return (data, info) if with_info else data

companions:
  - {when: '\bplot_model\(|\bmodel_to_dot\(', install: [pydot]}
legacy:
  name: legacy Keras
  versions: ">=2.16"
  when: keras
  install: [tf-keras]
  variables: {TF_USE_LEGACY_KERAS: "1"}

dependencies:
  - {package: tensorflow, versions: ">=2.5", drop: keras} # it brings its own
  - {beside: "(tensorflow|tf)-.+", install: tensorflow}
  - {package: tensorflow-probability, versions: ">=0.24", install: tf-keras}
  - package: tensorflow
    versions: ">=2.16"
    beside: tensorflow-(probability|model-optimization|recommenders)
    install: tf-keras
ranges:
  - {package: tensorflow, versions: ">=2.2", companion: keras, range: "==2.4.*"}
  - {package: tensorflow, versions: ">=2", companion: keras, range: "==2.3.*"}
  - {package: tensorflow, companion: keras, range: ">=2.2.4,<2.4"}
  - package: tensorflow
    companion: &same_minor tf-keras|tensorflow-text|tf-models-official
    range: "<{major}.{minor+1}"
  - {package: *same_minor, companion: tensorflow, range: "=={major}.{minor}.*"}
  - {package: tensorflow, versions: "<2.1", companion: tensorflow-addons, range: "<0.7"}
  - {package: tensorflow, versions: "<2", companion: tensorflow-probability, range: "<0.9"}
  # Their 0.(n+8) was made for TensorFlow 2.n.
  - package: tensorflow
    versions: "<2.17"
    companion: &eight_ahead tensorflow-(addons|probability)
    range: "<0.{minor+9}"
  - {package: tensorflow, versions: "<2.18", companion: *eight_ahead, range: "<0.25"}
  - {package: *eight_ahead, versions: ">=0.9,<0.25", companion: tensorflow, range: "==2.{minor-8}.*"}

equivalents:
  - {type: 'numpy\.ndarray|numbers', to: ['tf.convert_to_tensor({value})']}
  - {type: 'tensorflow\.(EagerTensor|ResourceVariable)', to: ['{value}.numpy()']}
  - {type: 'tensorflow\.Variable', to: ['tf.convert_to_tensor({value})']}
switches:
  - says: without XLA
    when: &xla '\b((?:jit|experimental)_compile ?= ?)True'
    pattern: *xla
    replacement: '\1False'
  - says: in eager mode
    when: &graphs 'tf\.function|\.(fit|predict|evaluate|\w+_on_batch)\('
    add: tf.config.run_functions_eagerly(True)
  - says: in eager mode # before 2.3
    when: *graphs
    add: tf.config.experimental_run_functions_eagerly(True)
  - says: without Grappler
    when: *graphs
    add: 'tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})'
  - says: without AutoGraph
    when: '@tf\.function\n'
    pattern: '@tf\.function\n'
    replacement: '@tf.function(autograph=False)\n'
  - {says: with `tf.map_fn`, when: &vectorized '\bvectorized_map\(', pattern: *vectorized, replacement: map_fn(}
  - says: with TensorFlow 1's control flow
    when: 'tf\.(while_loop|cond|map_fn|scan)\('
    add: tf.compat.v1.disable_control_flow_v2()
  - says: when it is saved as HDF5
    when: &saving '(?<!saved_model)(?<!np)(\.save\([^(),]+)\)'
    pattern: *saving
    replacement: '\1, save_format="h5")'
  - says: with the other TFLite converter
    when: &converting '(?m)^([ ]*)(.*?\b(\w+)\.convert\(\))'
    pattern: *converting
    replacement: '\1\3.experimental_new_converter = not \3.experimental_new_converter\n\1\2'
  - {says: without oneDNN, variables: {TF_ENABLE_ONEDNN_OPTS: "0"}}
