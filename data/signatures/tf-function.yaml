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
  evidence: 'if (?:not )?self\.\w+ (?:==|is) None:\n(?:[^\n]*\n){0,8}?[^\n]*\w = (?:tf|K)\.(?!Variable|keras)'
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
