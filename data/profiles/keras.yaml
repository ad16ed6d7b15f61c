show_versions: python -c "import keras; print(keras.__version__, keras.backend.backend())"
slow_import: true
backends:
  variable: KERAS_BACKEND
  versions: ">=3"
  choices: {tensorflow: tensorflow|tf, jax: jax, torch: "(?:py)?torch"}

imports:
  K: from keras import backend as K
  backend: from keras import backend
  activations: from keras import activations
  callbacks: from keras import callbacks
  initializers: from keras import initializers
  layers: from keras import layers
  losses: from keras import losses
  metrics: from keras import metrics
  models: from keras import models
  ops: from keras import ops
  optimizers: from keras import optimizers
  regularizers: from keras import regularizers
namespaces:
  - keras.layers
  - keras.models
  - keras.optimizers
  - keras.losses
  - keras.metrics
  - keras.callbacks
  - keras.utils
  - keras.regularizers
  - keras.initializers
  - keras.constraints
  - keras.applications
  - keras.datasets
  - keras.preprocessing.image
  - keras.preprocessing.text
  - keras.preprocessing.sequence
  - keras

spellings:
  - {pattern: '\bkeras\.(?:src\.)?(?:\w+\.)+(?=[A-Z])', replacement: keras.}
  - {pattern: '\b(keras_tensor)_\d+\b', replacement: '\1'}
noise:
  - '^\s*(Epoch \d+/\d+|\d+/(\d+|Unknown) .*(ETA:|s/step|s/sample))'

renamed:
  - {versions: ">=3", pattern: '(\b(?:Adam|SGD|RMSprop|Adagrad|Nadam|Adamax|Adadelta)\()lr ?=', replacement: '\1learning_rate='}
  - {versions: ">=3", pattern: '\.(fit|predict|evaluate)_generator\((?!\s*generator)', replacement: '.\1('}
  - {versions: ">=3", pattern: '\bkeras\.utils\.np_utils\b', replacement: keras.utils}

arrays:
  input_shape: '(?:input_shape ?= ?|Input\((?:shape ?= ?)?)[(\[]([\d, ]+)[)\]]|input_dim ?= ?(\d+)'
  output_size: 'Dense\((?:units ?= ?)?(\d+)'
  integer_targets: '(?i)sparse_?categorical'

repairs:
  # Few rows train faster, unless the code counts on thousands of them.
  - pattern: &load_data '([\w.]+)\.load_data\([^()]*\)'
    replacement: 'stand_in_data(\1, 60000, 10000)'
    when: '(?s)datasets.*[\[:(,] ?-?\d{1,2}_?000\b(?<!shuffle\(\d+)'
    says: &random_data used random data in place of the dataset's download
    stand_in: stand-in data
    define: &stand_in_data |
      def stand_in_data(dataset, *sizes):
          import numpy
          example, label, classes = {
              "mnist": ((28, 28), (), 10), "fashion_mnist": ((28, 28), (), 10),
              "cifar10": ((32, 32, 3), (1,), 10), "cifar100": ((32, 32, 3), (1,), 100),
              "imdb": ((40,), (), 2), "reuters": ((40,), (), 46), "boston_housing": ((13,), (), 50),
          }[dataset.__name__.rpartition(".")[2]]
          draw = numpy.random.RandomState(0).randint
          return [(draw(0, 256, (n,) + example, "uint8"), draw(0, classes, (n,) + label, "uint8"))
                  for n in sizes]
  - pattern: *load_data
    replacement: 'stand_in_data(\1, 1024, 256)'
    when: datasets
    says: *random_data
    stand_in: stand-in data
    define: *stand_in_data
  - pattern: '\bweights ?= ?["'']imagenet["'']'
    replacement: weights=None
    says: &random_weights used random weights in place of the ImageNet download
    stand_in: stand-in data
  - pattern: '\b((?:VGG|ResNet|MobileNet|Inception|Xception|DenseNet|EfficientNet|NASNet|ConvNeXt)\w*\()(?=\s*(?:\)|\w+ ?=))'
    replacement: '\1weights=None, '
    when: applications
    unless: '\bweights ?=|(?:def|class) (?:VGG|ResNet|MobileNet|Inception|Xception|DenseNet)'
    says: *random_weights
    stand_in: stand-in data
  - pattern: '(?<=[(,]\s*epochs ?= ?)(?:1[1-9]|[2-9]\d|\d{3,})\b'
    replacement: "2"
    says: trained for 2 epochs only
    stand_in: shorter training

dependencies:
  - {package: keras, versions: "<3", install: tensorflow}
  - beside: keras(-cv|-hub|-nlp|-tuner)?|scikeras
    unless: tensorflow|jax|torch
    install: tensorflow
ranges:
  - {package: keras, versions: "<2.4", companion: tensorflow, range: "==1.15.*"}
  - {package: keras, versions: "<2.6", companion: tensorflow, range: ">=2.2,<2.5"}
  - {package: keras, versions: "<3", companion: tensorflow, range: "==2.{minor}.*"}
  - {package: keras, companion: tensorflow, range: ">=2.16"} # earlier ones insist on Keras 2

switches:
  - says: in eager mode
    when: &compiled '(?<!\bre)(\.compile\((?![^\n]*run_eagerly)(?:[^()]|\((?:[^()]|\([^()]*\))*\))*?[^\s,(]),?\s*\)'
    pattern: *compiled
    replacement: '\1, run_eagerly=True)'
  - {says: without XLA, when: *compiled, pattern: *compiled, replacement: '\1, jit_compile=False)'}
