# Code written for Keras 2, run on Keras 3: the default from TensorFlow 2.16.

- id: keras-tensor-in-tf-function
  title: A TensorFlow operation applied to a Keras 3 symbolic tensor
  errors: A KerasTensor cannot be used as input to a TensorFlow function
  explanation: >-
    Keras 2 wrapped `tf.*` calls on symbolic tensors in layers for you. Keras 3, the default from
    TensorFlow 2.16, doesn't.
  advice: Use the matching function in `keras.ops`, or move the call into a layer's `call`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras
      import tensorflow as tf

      rows = keras.Input((4,))
      keras.Model(rows, tf.reduce_sum(rows, axis=1))
  fix:
    rewrites:
      - {pattern: '\btf\.reduce_(sum|mean|max|min|prod)\(', replacement: 'keras.ops.\1('}
      - {pattern: '\btf\.concat\(', replacement: keras.ops.concatenate(}

- id: optimizer-lr-argument
  title: The optimizer argument lr is now learning_rate
  errors: "Argument\\(s\\) not recognized: \\{'lr'"
  explanation: "`lr` was an old alias of `learning_rate`, and Keras 3 no longer takes it."
  advice: Write `learning_rate`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import tensorflow as tf

      tf.keras.optimizers.Adam(lr=0.01)
  fix:
    rewrites:
      - pattern: '\b((?:Adam\w*|SGD|RMSprop|Nadam|Ada(?:grad|delta)|Ftrl)\([^()\n]*?)\blr( *=)'
        replacement: '\1learning_rate\2'

- id: legacy-optimizer-in-keras-3
  title: keras.optimizers.legacy is not in Keras 3
  errors: '`keras\.optimizers\.legacy` is not supported in Keras 3'
  explanation: Keras 3, the default from TensorFlow 2.16, dropped the legacy optimizers.
  advice: >-
    Use the optimizer of the same name in `keras.optimizers`. To stay on Keras 2, install `tf-keras`
    and set `TF_USE_LEGACY_KERAS=1`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import tensorflow as tf

      tf.keras.optimizers.legacy.Adam(0.01)
  fix:
    rewrites:
      - {pattern: '\boptimizers\.legacy\b', replacement: optimizers}

- id: save-needs-keras-extension
  title: Keras 3 saves only to .keras or .h5
  errors: Invalid filepath extension for saving
  explanation: In Keras 3, `model.save` no longer writes a SavedModel folder.
  advice: >-
    End the path in `.keras`. For a SavedModel to serve or convert, call `model.export(path)`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras

      model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
      model.save("trained")
  fix:
    rewrites:
      - {pattern: '(model\w*\.save\([''"][\w/-]*\w)([''"]\))', replacement: '\1.keras\2'}

- id: weights-file-extension
  title: Keras 3 wants weights files to end in .weights.h5
  errors: 'must end in `\.weights\.h5`'
  explanation: >-
    Keras 3 has one format for weights, and knows it by the ending `.weights.h5`. It doesn't write
    TensorFlow checkpoints.
  advice: End the path in `.weights.h5`, both where you save and where you load.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras

      model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
      model.save_weights("trained.h5")
  fix:
    rewrites:
      - pattern: '((?:save|load)_weights\([''"][\w/-]*\w)(?:\.h5|\.hdf5|\.ckpt)?([''"])'
        replacement: '\1.weights.h5\2'

- id: saved-model-in-keras-3
  title: Keras 3 can't load a SavedModel as a model
  errors: 'File format not supported: filepath=.{0,300}Keras 3 only supports V3 `\.keras` files(?: and|,) legacy H5'
  explanation: In Keras 3, `load_model` reads only `.keras` and `.h5` files.
  advice: >-
    For inference, wrap the folder in `keras.layers.TFSMLayer`. To go on training, load it with
    `tf-keras`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras

      keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)]).export("exported")
      keras.models.load_model("exported")
  fix:
    code: |
      import keras

      keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)]).export("exported")
      keras.layers.TFSMLayer("exported")

- id: backend-function-in-keras-3
  title: keras.backend has no tensor operations in Keras 3
  errors: "module 'keras(?:\\.api)?\\.backend' has no attribute '(?:sum|mean|max|min|abs|sqrt|square|exp|log|clip|round|cast|shape|reshape|concatenate|stack|expand_dims|dot|maximum|minimum)'"
  explanation: Keras 3 moved tensor operations from `keras.backend` to `keras.ops`.
  advice: Use the function of the same name in `keras.ops`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras
      from keras import backend as K

      print(K.mean(keras.ops.ones((3,))))
  fix:
    rewrites:
      - pattern: '(?<![\w.])(?:K|keras\.backend)\.(sum|mean|max|min|abs|sqrt|square|exp|log|clip|round|cast|shape|reshape|concatenate|stack|expand_dims|dot|maximum|minimum)\('
        replacement: 'keras.ops.\1('

- id: fit-generator-removed
  title: fit_generator and its like were removed
  errors: "object has no attribute '(?:fit|predict|evaluate)_generator'"
  applies_to: {tensorflow: ">=2.16", keras: ">=3"}
  explanation: "`fit`, `predict` and `evaluate` take generators themselves, so Keras 3 dropped these."
  advice: Drop `_generator` from the name.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras
      import numpy as np

      batches = ((np.ones((2, 3)), np.ones(2)) for _ in range(4))
      model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
      model.compile("sgd", "mse")
      model.fit_generator(batches, steps_per_epoch=2, verbose=0)
  fix:
    rewrites:
      - {pattern: '\.(fit|predict|evaluate)_generator\((?:generator *= *)?', replacement: '.\1('}

- id: fit-workers-removed
  title: fit no longer takes workers or use_multiprocessing
  errors: "Trainer\\.(?:fit|predict|evaluate)\\(\\) got an unexpected keyword argument '(?:workers|use_multiprocessing|max_queue_size)'"
  explanation: In Keras 3 these settings belong to `keras.utils.PyDataset`.
  advice: Remove them from the call, and pass them to your `PyDataset` if you use one.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
      model.compile("sgd", "mse")
      model.fit(np.ones((4, 3)), np.ones(4), workers=2, verbose=0)
  fix:
    rewrites:
      - {pattern: ',\s{0,40}(?:workers|use_multiprocessing|max_queue_size) *= *\w+(?=\s*[,)])', replacement: ''}

- id: metric-reset-states-renamed
  title: A metric's reset_states is now reset_state
  errors: "'(?:Mean\\w*|Sum|\\w*Accuracy|Precision|Recall|AUC|\\w*Crossentropy)' object has no attribute 'reset_states'"
  explanation: The method was renamed in TensorFlow 2.5, and Keras 3 dropped the old name.
  advice: Call `reset_state()`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras

      keras.metrics.Mean().reset_states()
  fix:
    rewrites:
      - {pattern: '\.reset_states\(\)', replacement: .reset_state()}

- id: experimental-preprocessing-removed
  title: The preprocessing layers left layers.experimental
  errors:
    - "module '[\\w.]*keras[\\w.]*\\.layers' has no attribute 'experimental'"
    - "No module named '(?:tensorflow\\.)?keras\\.layers\\.experimental'"
  applies_to: {tensorflow: ">=2.16", keras: ">=3"}
  explanation: These layers are directly under `keras.layers`, and Keras 3 dropped the old path.
  advice: Leave out `experimental.preprocessing`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import tensorflow as tf

      tf.keras.layers.experimental.preprocessing.Rescaling(1 / 255)
  fix:
    rewrites:
      - {pattern: '\blayers\.experimental\.preprocessing\b', replacement: layers}

- id: image-data-generator-moved
  title: ImageDataGenerator is not in Keras 3
  errors: "cannot import name 'ImageDataGenerator' from 'keras\\.(?:api\\.)?preprocessing\\.image'"
  explanation: Keras 3 dropped it from its own API. It remains under `tensorflow.keras`.
  advice: >-
    Import it from `tensorflow.keras.preprocessing.image`, or move to
    `keras.utils.image_dataset_from_directory`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      from keras.preprocessing.image import ImageDataGenerator

      ImageDataGenerator(rescale=1 / 255)
  fix:
    rewrites:
      - {pattern: '\bfrom (keras\.preprocessing\.image import)', replacement: 'from tensorflow.\1'}

- id: add-weight-argument-order
  title: add_weight takes the shape first in Keras 3
  errors:
    - "add_weight\\(\\) got multiple values for argument 'shape'"
    - '`name` must be passed as a keyword argument\. Received: add_weight'
  explanation: The first positional argument of `add_weight` used to be the name, and is now the shape.
  advice: Pass the name as `name=`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.22.0"]
    code: |
      import keras

      keras.layers.Layer().add_weight("kernel", shape=(2, 2))
  fix:
    rewrites:
      - {pattern: '(\.add_weight\(\s{0,40})(?=[''"])', replacement: '\1name='}

- id: estimator-removed
  title: tf.estimator was removed
  errors: "module 'tensorflow(?:\\.compat\\.v1)?' has no attribute 'estimator'"
  applies_to: {tensorflow: ">=2.16"}
  cause: environment
  explanation: TensorFlow 2.15 is the last release that has Estimators.
  advice: Move the model to Keras, or stay on `tensorflow<2.16`, which needs Python 3.11 or older.
