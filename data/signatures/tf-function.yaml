# Mistakes that show only once TensorFlow traces Python into a graph.

- id: backend-variable-of-dynamic-shape
  title: K.zeros or K.ones with a shape known only at run time
  errors: &leaked_tensor
    - pattern: An op outside of the function building code is being passed
      versions: "<2.7"
    - pattern: tf\.Graph captured an external symbolic tensor
      versions: "==2.7.*"
    - pattern: is out of scope and cannot be used here
      versions: ">=2.8"
  evidence: '\b(?:K|backend)\.(?:zeros|ones)\( *(?:shape *= *)?[(\[]?[^\n]{0,60}\b(?:stack|shape)\('
  explanation: >-
    `K.zeros` and `K.ones` try to make a variable, outside the graph that is being traced, so they
    can't take their shape from a tensor inside it.
  advice: Use `tf.zeros` and `tf.ones`, which make ordinary tensors.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.0.1", "2.2.0", "2.4.1", "2.7.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      K = tf.keras.backend


      @tf.function(input_signature=[tf.TensorSpec([None, 3])])
      def add_blank_column(rows):
          blank = K.zeros(K.stack([K.shape(rows)[0], 1]))
          return tf.concat([rows, blank], axis=1)


      print(add_blank_column(tf.ones([2, 3])))
  fix:
    rewrites:
      - pattern: '(?<![\w.])(?:K|(?:tf\.)?(?:keras\.)?backend)\.(zeros|ones)\((?=[^\n]{0,70}\b(?:stack|shape)\()'
        replacement: 'tf.\1('

- id: tensor-kept-between-traces
  title: A graph tensor kept on an object and used in a later trace
  errors: *leaked_tensor
  # An attribute filled in on first use, or assigned on the line that made the tensor.
  evidence: 'if self\.\w+ (?:==|is) None:\n(?:[^\n]*\n){0,8}?[\w.]+ = (?:tf|K)\.(?!Variable|keras)|\bcall(?: \*+)?\nself\.\w+ = (?:tf|K)\.(?!Variable|keras)'
  explanation: >-
    A tensor made while a `tf.function` is traced belongs to that one graph. If it is kept on a
    layer or another object, the next trace finds a tensor that it can't use.
  advice: >-
    Compute the tensor on each call and pass it on as an argument. For a value that must last from
    one call to the next, use a `tf.Variable`.
  labels: [tf.function]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.7.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      class Shift(tf.keras.layers.Layer):
          offset = None

          def call(self, rows):
              if self.offset is None:
                  self.offset = tf.reduce_mean(rows)
              return rows - self.offset


      shift = Shift()
      step = tf.function(lambda rows: shift(rows))
      step(tf.ones([2, 3]))
      step(tf.ones([4, 3]))  # a new shape, so a second trace
  fix:
    code: |
      import tensorflow as tf


      class Shift(tf.keras.layers.Layer):
          def call(self, rows, offset):
              return rows - offset


      shift = Shift()
      step = tf.function(lambda rows: shift(rows, tf.reduce_mean(rows)))
      step(tf.ones([2, 3]))
      step(tf.ones([4, 3]))  # a new shape, so a second trace

- id: optimizer-applied-to-tensor
  title: An optimizer was given tensors to update, not variables
  errors:
    - pattern: "Tensor' object has no attribute '_in_graph_mode'"
      versions: "<2.9"
    - pattern: "Tensor' object has no attribute '_unique_id'"
      versions: ">=2.9"
  evidence: \b(?:apply_gradients|minimize)\b
  explanation: >-
    An optimizer can only update a `tf.Variable`. Anything computed from one, such as a cast, a
    slice or a model's output, is a plain tensor.
  advice: >-
    Take the gradient with respect to the variable itself, and pass that same variable to
    `apply_gradients`.
  example:
    package: tensorflow
    versions: ["2.0.1", "2.2.0", "2.4.1", "2.7.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      image = tf.Variable(tf.ones([4]))
      optimizer = tf.keras.optimizers.SGD(0.1, momentum=0.9)


      @tf.function
      def step():
          with tf.GradientTape() as tape:
              features = image * 2.0
              loss = tf.reduce_sum(features**2)
          optimizer.apply_gradients([(tape.gradient(loss, features), features)])


      step()
  fix:
    code: |
      import tensorflow as tf

      image = tf.Variable(tf.ones([4]))
      optimizer = tf.keras.optimizers.SGD(0.1, momentum=0.9)


      @tf.function
      def step():
          with tf.GradientTape() as tape:
              features = image * 2.0
              loss = tf.reduce_sum(features**2)
          optimizer.apply_gradients([(tape.gradient(loss, image), image)])


      step()

- id: list-appended-in-graph-loop
  title: A Python list filled inside a graph loop
  errors:
    - pattern: "cannot be accessed here: it is defined in another function or code block"
      versions: "<2.7"
    - pattern: tf\.Graph captured an external symbolic tensor
      versions: "==2.7.*"
    - pattern: is out of scope and cannot be used here
      versions: ">=2.8"
  evidence: ['\w\.append\(', 'name=while_body|[''"]while/']
  explanation: >-
    Inside `tf.function`, a loop over a tensor or `tf.range` becomes a graph loop whose body is
    traced once. A Python list catches that one symbolic value, which means nothing outside the loop.
  advice: >-
    Collect the values in a `tf.TensorArray`. If the number of steps is small and fixed, looping
    over Python's `range` works too.
  labels: [tf.function]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      @tf.function
      def squares(count):
          values = []
          for i in tf.range(count):
              values.append(i * i)
          return tf.stack(values)


      print(squares(tf.constant(3)))
  fix:
    code: |
      import tensorflow as tf


      @tf.function
      def squares(count):
          values = tf.TensorArray(tf.int32, size=count)
          for i in tf.range(count):
              values = values.write(i, i * i)
          return values.stack()


      print(squares(tf.constant(3)))

- id: numpy-in-dataset-map
  title: .numpy() inside Dataset.map
  errors: &no_numpy
    - "'(?:Symbolic)?Tensor' object has no attribute 'numpy'"
  evidence: ['\.numpy\(\)', '\.map\(']
  unless: 'py_function|numpy_function'
  explanation: >-
    `Dataset.map` traces its function into a graph, even when eager execution is on, so the tensors
    that it is given have no values yet.
  advice: Use TensorFlow operations there, or wrap the Python part in `tf.py_function`.
  labels: [data]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      def length(word):
          return len(word.numpy())


      words = tf.data.Dataset.from_tensor_slices(["one", "three"])
      print(list(words.map(length)))
  fix:
    code: |
      import tensorflow as tf


      def length(word):
          return len(word.numpy())


      words = tf.data.Dataset.from_tensor_slices(["one", "three"])
      print(list(words.map(lambda word: tf.py_function(length, [word], tf.int32))))

- id: numpy-in-traced-function
  title: .numpy() inside a traced function
  errors: *no_numpy
  evidence: ['\.numpy\(\)', '@tf\.function|\.fit\(|train_function']
  unless: '\.map\(|disable_eager_execution|disable_v2_behavior'
  applies_to: {tensorflow: ">=2"}
  explanation: >-
    Inside `tf.function`, and so inside the layers, losses and metrics that `fit` calls, tensors
    stand for values that don't exist yet. Only eager tensors have `.numpy()`.
  advice: >-
    Keep the computation in TensorFlow operations and call `.numpy()` on the result, outside. To
    debug a model, `compile(run_eagerly=True)` turns tracing off.
  labels: [tf.function]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      @tf.function
      def largest(values):
          return values.numpy().max()


      print(largest(tf.constant([1.0, 2.0])))
  fix:
    code: |
      import tensorflow as tf


      @tf.function
      def largest(values):
          return tf.reduce_max(values)


      print(largest(tf.constant([1.0, 2.0])).numpy())

- id: variable-created-on-each-call
  title: A tf.function creates variables after its first call
  errors:
    - pattern: tried to create variables on non-first call
      versions: "<2.6"
    - pattern: only supports singleton tf\.Variables created on the first call
      versions: ">=2.6"
  evidence: '@tf\.function|= tf\.function\('
  explanation: >-
    A `tf.function` may create variables only the first time it runs. Building a layer or model in
    it counts, and so does passing it a new optimizer, which makes variables on its first step.
  advice: >-
    Create variables, layers and optimizers once, outside the function. To train several models,
    make a separate `tf.function` for each.
  labels: [tf.function]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      @tf.function
      def scale(values):
          factor = tf.Variable(2.0)
          return values * factor


      print(scale(tf.ones([2])))
  fix:
    code: |
      import tensorflow as tf

      factor = tf.Variable(2.0)


      @tf.function
      def scale(values):
          return values * factor


      print(scale(tf.ones([2])))

- id: tensor-used-as-bool
  title: A graph tensor used as a Python bool
  errors: '[Uu]sing a (?:symbolic )?`?tf\.Tensor`? as a Python `?bool`? is not allowed'
  # Only when the test is on the reporter's own line; inside the library it may well be a bug.
  evidence: '^(?:if|elif|while|assert) '
  only_in_traceback: true
  explanation: >-
    While a graph is being built, a tensor has no value, so Python's `if`, `while` and `assert`
    can't test it unless AutoGraph has converted that function.
  advice: Use `tf.cond` or `tf.where` to choose between values in the graph.
  labels: [autograph]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      @tf.function(autograph=False)
      def magnitude(value):
          if value < 0:
              return -value
          return value


      print(magnitude(tf.constant(-2.0)))
  fix:
    code: |
      import tensorflow as tf


      @tf.function(autograph=False)
      def magnitude(value):
          return tf.cond(value < 0, lambda: -value, lambda: value)


      print(magnitude(tf.constant(-2.0)))

- id: unpacking-graph-tensor
  title: Unpacking a graph tensor
  errors: '[Ii]terating over (?:a symbolic )?`?tf\.Tensor`? is not allowed'
  evidence: '^\(?\w+(?:, *\w+)+\)? *= *(?:tf|K)\.shape\('
  explanation: >-
    In a graph, `tf.shape(x)` is one symbolic tensor, and Python can't unpack it into several names.
  advice: Wrap it in `tf.unstack`, or index it.
  labels: [autograph]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      @tf.function(input_signature=[tf.TensorSpec([None, None])])
      def area(grid):
          height, width = tf.shape(grid)
          return height * width


      print(area(tf.ones([2, 3])))
  fix:
    rewrites:
      - pattern: '^( *\(?\w+(?:, *\w+)+\)? *= *)((?:tf|K)\.shape\([^()\n]*\))$'
        replacement: '\1tf.unstack(\2)'

- id: unknown-shape-after-py-function
  title: A dataset loses its shapes in py_function or from_generator
  errors:
    - as_list\(\) is not defined on an unknown TensorShape
    - Cannot take the length of shape with unknown rank
    - Cannot iterate over a shape with unknown rank
  evidence: 'py_function|numpy_function|from_generator'
  unless: 'set_shape|ensure_shape|output_signature|output_shapes'
  explanation: >-
    TensorFlow can't see what shape Python code will return, and Keras needs at least the rank of
    its inputs.
  advice: >-
    State the shape with `tf.ensure_shape` after `py_function`, or with `output_signature` in
    `from_generator`.
  labels: [data]
  example:
    package: tensorflow
    versions: ["2.4.1", "2.10.1", "2.15.1"]
    code: |
      import tensorflow as tf


      def load(row):
          return tf.py_function(lambda r: r * 2, [row], tf.float32)


      rows = tf.data.Dataset.from_tensor_slices(tf.ones([4, 3])).map(load).batch(2)
      model = tf.keras.Sequential([tf.keras.layers.Dense(3)])
      model.compile("sgd", "mse")
      model.fit(tf.data.Dataset.zip((rows, rows)), verbose=0)
  fix:
    code: |
      import tensorflow as tf


      def load(row):
          return tf.ensure_shape(tf.py_function(lambda r: r * 2, [row], tf.float32), [3])


      rows = tf.data.Dataset.from_tensor_slices(tf.ones([4, 3])).map(load).batch(2)
      model = tf.keras.Sequential([tf.keras.layers.Dense(3)])
      model.compile("sgd", "mse")
      model.fit(tf.data.Dataset.zip((rows, rows)), verbose=0)

- id: static-batch-size-in-reshape
  title: An unknown dimension read from .shape
  errors:
    - 'Failed to convert (?:object|elements) of .{0,80}\bNone\b.{0,60} to Tensor'
    - 'Failed to convert object of type .{0,20} to Tensor\. Contents: [\[(](?:[^\])]*, )?(?:Dimension\()?None\b'
  evidence: ['\breshape\(', '\.shape\b|get_shape\(|int_shape\(']
  only_in_traceback: true
  explanation: >-
    `x.shape` holds only what is known when the graph is built, and has `None` for a dimension, such
    as the batch size, that can vary.
  advice: Read that dimension at run time with `tf.shape(x)[0]`, or write `-1` for it in a reshape.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf


      @tf.function(input_signature=[tf.TensorSpec([None, 2, 3])])
      def flatten(batch):
          return tf.reshape(batch, [batch.shape[0], 6])


      print(flatten(tf.ones([4, 2, 3])))
  fix:
    rewrites:
      - pattern: '(\breshape\([^\n]{0,80}?[\[(] *)(\w+)\.shape\[0\]'
        replacement: '\1tf.shape(\2)[0]'

- id: saved-function-called-with-new-signature
  title: A loaded function was called with arguments it wasn't saved for
  errors: Could not find matching (?:concrete )?function to call loaded from the SavedModel
  evidence: saved_model\.load\(
  unless: load_model\(
  explanation: >-
    A SavedModel holds only the traces that were made before saving, not the Python code. The error
    lists the shapes, dtypes and Python values that each of them accepts.
  advice: >-
    Call it with arguments that match one of those, or save it with an `input_signature` that has
    `None` for each dimension that varies.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      module = tf.Module()
      module.double = tf.function(lambda x: 2 * x)
      module.double(tf.ones([2]))
      tf.saved_model.save(module, "doubler")
      print(tf.saved_model.load("doubler").double(tf.ones([5])))
  fix:
    code: |
      import tensorflow as tf

      module = tf.Module()
      module.double = tf.function(lambda x: 2 * x, input_signature=[tf.TensorSpec([None])])
      module.double(tf.ones([2]))
      tf.saved_model.save(module, "doubler")
      print(tf.saved_model.load("doubler").double(tf.ones([5])))

- id: untracked-variable-in-export
  title: A saved function uses a variable that the saved object doesn't hold
  errors: "Tried to export a function which references (?:an )?'?untracked'? (?:object|resource)"
  evidence: [saved_model\.save\(, '@tf\.function|= tf\.function\(']
  unless: stateful *= *True
  explanation: >-
    Saving follows attributes from the object that is saved. A variable or lookup table that a
    function reaches some other way, such as a global or a class attribute, is not found.
  advice: Assign it to an instance attribute of the module, layer or model that you save.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      factor = tf.Variable(2.0)
      module = tf.Module()
      module.scale = tf.function(lambda x: factor * x, input_signature=[tf.TensorSpec([])])
      tf.saved_model.save(module, "scaler")
  fix:
    code: |
      import tensorflow as tf

      factor = tf.Variable(2.0)
      module = tf.Module()
      module.factor = factor
      module.scale = tf.function(lambda x: factor * x, input_signature=[tf.TensorSpec([])])
      tf.saved_model.save(module, "scaler")
