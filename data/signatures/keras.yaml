# Mistakes in building, training and loading Keras models, in Keras 2 and 3 alike.

- id: integer-labels-with-categorical-loss
  title: Integer labels with a loss that wants one-hot labels
  errors:
    - pattern: 'Shapes \((?:None|\d+), 1\) and \((?:None|\d+), \d+\) are incompatible'
      versions: "<2.16"
    - pattern: 'Arguments `target` and `output` must have the same (?:rank|shape).{0,40}target\.shape=\((?:None|\d+),(?: 1)?\), output\.shape=\((?:None|\d+), \d+\)'
      versions: ">=2.16"
    - pattern: 'computing loss for output .{0,120} target shape \((?:None|\d+),(?: 1)?\) and prediction shape \((?:None|\d+), (?!1\))\d+\)'
      versions: ">=2.16"
  evidence: '(?<!sparse_)categorical_crossentropy|(?<!Sparse)CategoricalCrossentropy'
  explanation: >-
    `categorical_crossentropy` wants one column for each class, and these labels are a single
    column.
  advice: Use `sparse_categorical_crossentropy`, or one-hot encode the labels with `to_categorical`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.layers.Dense(3, activation="softmax")])
      model.compile("sgd", "categorical_crossentropy")
      model.fit(tf.ones([4, 2]), tf.constant([0, 1, 2, 1]), verbose=0)
  fix:
    rewrites:
      - {pattern: '(?<=[''"]|losses\.)categorical_crossentropy', replacement: sparse_categorical_crossentropy}
      - {pattern: '(?<=losses\.)CategoricalCrossentropy', replacement: SparseCategoricalCrossentropy}

- id: one-hot-labels-with-sparse-loss
  title: One-hot labels with a loss that wants integers
  errors:
    - pattern: logits and labels must have the same first dimension
      versions: "<2.16"
    - pattern: 'Argument `output` must have rank \(ndim\) `target\.ndim - 1`'
      versions: ">=2.16"
    - pattern: 'computing loss for output .{0,120} target shape (\((?:None|\d+), (?!1\))\d+\)) and prediction shape \1'
      versions: ">=2.16"
  evidence:
    - sparse_categorical_crossentropy|SparseCategoricalCrossentropy
    - "to_categorical|one_hot|(?:class|label)_mode *= *['\"]categorical"
  explanation: >-
    `sparse_categorical_crossentropy` wants one class number for each sample, and these labels have
    a column for each class.
  advice: Use `categorical_crossentropy`, or keep the labels as integers.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.layers.Dense(3, activation="softmax")])
      model.compile("sgd", "sparse_categorical_crossentropy")
      model.fit(tf.ones([5, 2]), tf.one_hot([0, 1, 2, 1, 0], 3), batch_size=4, verbose=0)
  fix:
    rewrites:
      - {pattern: '(?<=[''"]|losses\.)sparse_(?=categorical_crossentropy)', replacement: ''}
      - {pattern: '(?<=losses\.)Sparse(?=CategoricalCrossentropy)', replacement: ''}

- id: label-outside-classes
  title: A label beyond the last output unit
  errors: Received a label value of -?\d+ which is outside the valid range
  explanation: With a sparse loss and `n` output units, labels must run from 0 to `n - 1`.
  advice: Give the last layer one unit for each class, and number the classes from 0.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      labels = tf.constant([1, 2, 3])
      print(tf.keras.losses.sparse_categorical_crossentropy(labels, tf.fill([3, 3], 1 / 3)))
  fix:
    code: |
      import tensorflow as tf

      labels = tf.constant([1, 2, 3]) - 1
      print(tf.keras.losses.sparse_categorical_crossentropy(labels, tf.fill([3, 3], 1 / 3)))

- id: embedding-index-out-of-range
  title: An index beyond the end of an embedding
  errors: 'indices\[[\d,]*\] = \d+ is not in \[0, [1-9]\d*\)'
  evidence: ['\bEmbedding\(', '(?i)embedding_lookup|ResourceGather|embedding\w*/Gather|Embedding\.call']
  explanation: >-
    An embedding has `input_dim` rows, numbered from 0. A CPU rejects a larger index; a GPU quietly
    returns zeros, so the mistake may have gone unseen.
  advice: Set `input_dim` to the largest index plus one.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      embedding = tf.keras.layers.Embedding(input_dim=10, output_dim=2)
      print(embedding(tf.constant([1, 10])))
  fix:
    code: |
      import tensorflow as tf

      embedding = tf.keras.layers.Embedding(input_dim=11, output_dim=2)
      print(embedding(tf.constant([1, 10])))

- id: no-gradients-through-loss
  title: The loss passes through an operation that has no gradient
  errors: No gradients provided for any variable
  evidence: '(?i)def \w*loss\w*\([^\n]*\n(?:(?!def |return )[^\n]*\n){0,12}?(?!print|#)[^\n]*(?:\.argmax\(|\.round\(|\.numpy\(\))'
  explanation: >-
    No gradient can flow back through `argmax`, `round` or `.numpy()`, so nothing links this loss to
    the weights.
  advice: >-
    Compute the loss from the model's continuous output with TensorFlow operations, and keep
    `argmax` and `round` for metrics.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      def loss(wanted, predicted):
          return tf.square(wanted - tf.round(predicted))


      model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
      model.compile("sgd", loss)
      model.fit(tf.ones([4, 2]), tf.ones([4, 1]), verbose=0)
  fix:
    code: |
      import tensorflow as tf


      def loss(wanted, predicted):
          return tf.square(wanted - predicted)


      model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
      model.compile("sgd", loss)
      model.fit(tf.ones([4, 2]), tf.ones([4, 1]), verbose=0)

- id: unequal-sample-counts
  title: Inputs and targets of different lengths
  errors: Data cardinality is ambiguous
  explanation: >-
    Keras counts samples along the first axis of every array, and takes a Python list of arrays for
    several separate inputs.
  advice: >-
    Give every array the same first dimension. If a list holds your samples, make it one array with
    `np.array`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import numpy as np
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
      model.compile("sgd", "mse")
      model.fit(np.ones((2, 6)), np.ones(6), verbose=0)
  fix:
    code: |
      import numpy as np
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
      model.compile("sgd", "mse")
      model.fit(np.ones((2, 6)).T, np.ones(6), verbose=0)

- id: recurrent-input-lacks-axis
  title: A recurrent layer was given two-dimensional input
  errors: 'layer .?(?:lstm|gru|simple_rnn|bidirectional)\w*.? is incompatible with the layer: expected ndim=3, found ndim=2'
  explanation: >-
    A recurrent layer wants `(batch, steps, features)`. By default it returns only its last step, so
    a second one stacked on it gets one axis too few.
  advice: >-
    Set `return_sequences=True` on each recurrent layer that feeds another. If this is the first
    layer, reshape the data to have a time axis.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      steps = tf.keras.layers.LSTM(4)(tf.ones([2, 5, 3]))
      print(tf.keras.layers.LSTM(4)(steps))
  fix:
    code: |
      import tensorflow as tf

      steps = tf.keras.layers.LSTM(4, return_sequences=True)(tf.ones([2, 5, 3]))
      print(tf.keras.layers.LSTM(4)(steps))

- id: image-input-lacks-axis
  title: A convolution was given three-dimensional input
  errors: 'layer .?(?:conv2d|sequential)\w*.? is incompatible with the layer: (?:: )?expected (?:min_)?ndim=4, found ndim=3'
  explanation: >-
    `Conv2D` wants `(batch, height, width, channels)`, even for a single image or a single channel.
  advice: Add the missing axis, with `images[..., None]` for channels or `image[None]` for the batch.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      images = tf.ones([2, 8, 8])
      print(tf.keras.layers.Conv2D(4, 3)(images).shape)
  fix:
    code: |
      import tensorflow as tf

      images = tf.ones([2, 8, 8])
      print(tf.keras.layers.Conv2D(4, 3)(images[..., None]).shape)

- id: custom-object-not-found
  title: Loading a model without its custom layer or function
  errors:
    - pattern: '^ValueError: Unknown (?:layer|loss function|metric function|activation function): ?.?\w'
      versions: "<2.16"
    - pattern: "Could not locate (?:class|function) '|^ValueError: Unknown layer: '"
      versions: ">=2.16"
  evidence: load_model\(
  unless: "custom_objects *= *\\{|Unknown (?:layer: ?'?(?:Functional|DenseFeatures|name)|[a-z]+ function: ?'?(?:mse\\b|mae\\b|loss_))"
  explanation: A saved model holds the names of custom layers and functions, but not their code.
  advice: >-
    Pass them to `load_model` in `custom_objects`, or decorate them with
    `register_keras_serializable` and import them before loading.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      class Double(tf.keras.layers.Layer):
          def call(self, x):
              return 2 * x


      tf.keras.Sequential([tf.keras.Input((2,)), Double()]).save("model.h5")
      tf.keras.models.load_model("model.h5")
  fix:
    code: |
      import tensorflow as tf


      class Double(tf.keras.layers.Layer):
          def call(self, x):
              return 2 * x


      tf.keras.Sequential([tf.keras.Input((2,)), Double()]).save("model.h5")
      tf.keras.models.load_model("model.h5", custom_objects={"Double": Double})

- id: model-not-built
  title: The model has no weights yet
  errors:
    - This model has not yet been built
    - Weights for model .{1,80} have not yet been created
  explanation: Keras creates a model's weights only once it knows the shape of the input.
  advice: Start the model with `keras.Input`, or call it once on a batch first.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1"]
    code: |
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
      model.summary()
  fix:
    code: |
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.Input((3,)), tf.keras.layers.Dense(1)])
      model.summary()

- id: graph-disconnected
  title: A model's outputs depend on an input it wasn't given
  errors: "Graph disconnected: cannot obtain value for tensor"
  explanation: >-
    Following the outputs backwards leads to an `Input` that is not among the model's `inputs`.
  advice: >-
    List every `Input` that the outputs depend on. To reuse a layer's output from another model,
    start from that model's own `input`.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1"]
    code: |
      import tensorflow as tf

      left, right = tf.keras.Input((2,)), tf.keras.Input((2,))
      total = tf.keras.layers.Add()([left, right])
      tf.keras.Model(left, total)
  fix:
    code: |
      import tensorflow as tf

      left, right = tf.keras.Input((2,)), tf.keras.Input((2,))
      total = tf.keras.layers.Add()([left, right])
      tf.keras.Model([left, right], total)

- id: predict-classes-removed
  title: predict_classes and predict_proba were removed
  errors: "'(?:Sequential|Functional|Model)' object has no attribute 'predict_(?:classes|proba)'"
  explanation: Only `Sequential` ever had these methods, and it lost them in TensorFlow 2.6.
  advice: >-
    `predict` returns the probabilities. Take `.argmax(axis=-1)` of them for a softmax, or compare
    them with 0.5 for a sigmoid.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.layers.Dense(3, activation="softmax")])
      print(model.predict_classes(tf.ones([2, 4])))
  fix:
    code: |
      import tensorflow as tf

      model = tf.keras.Sequential([tf.keras.layers.Dense(3, activation="softmax")])
      print(model.predict(tf.ones([2, 4])).argmax(axis=-1))

- id: input-width-differs
  title: The data has another number of features than the model was built for
  errors: 'is incompatible with the layer: expected axis -1 of input shape to have value \d+,? but received'
  explanation: >-
    A layer fixes the size of its weights from the first input that it sees, or from the declared
    input shape. The last axis of this data has another size.
  advice: >-
    Compare the two sizes in the message, and make the declared shape, which leaves out the batch
    axis, agree with the data.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      dense = tf.keras.layers.Dense(1)
      dense.build((None, 4))
      print(dense(tf.ones([2, 5])))
  fix:
    code: |
      import tensorflow as tf

      dense = tf.keras.layers.Dense(1)
      dense.build((None, 5))
      print(dense(tf.ones([2, 5])))
