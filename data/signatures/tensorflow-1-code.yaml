# Code written for TensorFlow 1, run on TensorFlow 2.

- id: tf1-name-at-top-level
  title: A TensorFlow 1 name that moved to tf.compat.v1
  errors: >-
    module 'tensorflow' has no attribute
    '(?:Session|InteractiveSession|placeholder|get_default_graph|reset_default_graph|ConfigProto|GPUOptions|GraphDef|global_variables_initializer|get_variable|variable_scope|enable_eager_execution|logging|app|flags|gfile|layers)'
  applies_to: {tensorflow: ">=2", keras: ""}
  explanation: This name is part of TensorFlow 1's API. TensorFlow 2 keeps it under `tf.compat.v1`.
  advice: >-
    To run the code as it is, import `tensorflow.compat.v1 as tf` and call
    `tf.disable_v2_behavior()`. If the failing line is in another package, upgrade that package.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      value = tf.placeholder(tf.float32)
      with tf.Session() as session:
          print(session.run(value * 2, {value: 3}))
  fix:
    rewrites:
      - pattern: '^import tensorflow as tf$'
        replacement: 'import tensorflow.compat.v1 as tf\n\ntf.disable_v2_behavior()'

- id: tf1-renamed-function
  title: A TensorFlow 1 function that has a new name
  errors: >-
    module 'tensorflow' has no attribute
    '(?:random_(?:normal|uniform|shuffle)|truncated_normal|set_random_seed|log|ceil|rsqrt|read_file|parse_single_example|FixedLenFeature)'
  applies_to: {tensorflow: ">=2"}
  explanation: TensorFlow 2 moved this function into `tf.random`, `tf.math` or `tf.io`.
  advice: Use the new name. The `tf_upgrade_v2` command renames them all in a file or a folder.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      tf.set_random_seed(0)
      print(tf.log(tf.random_uniform([2], 1, 2)))
  fix:
    rewrites:
      - {pattern: '\btf\.random_(normal|uniform|shuffle)\b', replacement: 'tf.random.\1'}
      - {pattern: '\btf\.truncated_normal\b', replacement: tf.random.truncated_normal}
      - {pattern: '\btf\.set_random_seed\b', replacement: tf.random.set_seed}
      - {pattern: '\btf\.(log|ceil|rsqrt)\b', replacement: 'tf.math.\1'}
      - {pattern: '\btf\.(read_file|parse_single_example|FixedLenFeature)\b', replacement: 'tf.io.\1'}

- id: tf1-optimizer
  title: A TensorFlow 1 optimizer
  errors: "module '[\\w.]*train' has no attribute '\\w+Optimizer'"
  applies_to: {tensorflow: ">=2"}
  explanation: TensorFlow 2 keeps the `tf.train` optimizers under `tf.compat.v1.train`.
  advice: Use that name for old code, and `tf.keras.optimizers` for new code and with Keras models.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      weight = tf.Variable(1.0)
      tf.train.AdamOptimizer(0.1).minimize(lambda: weight**2)
  fix:
    rewrites:
      - {pattern: '\btf\.train\.(\w+Optimizer)\b', replacement: 'tf.compat.v1.train.\1'}

- id: tf-contrib-removed
  title: tf.contrib is not in TensorFlow 2
  errors:
    - No module named '?tensorflow\.contrib'?$
    - module 'tensorflow(?:\.compat\.v1)?' has no attribute 'contrib'
  applies_to: {tensorflow: ">=2"}
  explanation: >-
    `tf.contrib` was removed in TensorFlow 2.0, and `tf.compat.v1` doesn't bring it back. Its parts
    moved into TensorFlow itself or into separate packages such as `tf-slim`.
  advice: >-
    Replace each use with its successor, or run the code on TensorFlow 1.15, which needs Python 3.7
    or older.

- id: placeholder-in-eager-mode
  title: A graph-only function under eager execution
  errors: 'tf\.placeholder\(\) is not compatible with eager execution'
  evidence: '\b(?:tf|v1)\.placeholder\([^)]'
  explanation: TensorFlow 2 runs eagerly, and a placeholder has a meaning only in a graph.
  advice: >-
    Call `tf.compat.v1.disable_eager_execution()` before anything else, or turn the placeholders
    into the arguments of a `tf.function`.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      print(tf.compat.v1.placeholder(tf.float32))
  fix:
    rewrites:
      - pattern: '^(import tensorflow(?:\.compat\.v1)? as tf)$'
        replacement: '\1\n\ntf.compat.v1.disable_eager_execution()'

- id: tf-gradients-in-eager-mode
  title: tf.gradients under eager execution
  errors: tf\.gradients is not supported when eager execution is enabled
  evidence: '\b(?:tf|K|backend)\.(?:gradients|hessians)\('
  explanation: >-
    `tf.gradients` and `K.gradients` walk a graph, and eager execution doesn't build one.
  advice: Record the computation with `tf.GradientTape` and ask the tape for the gradient.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      x = tf.Variable(3.0)
      y = x * x
      print(tf.gradients(y, x))
  fix:
    code: |
      import tensorflow as tf

      x = tf.Variable(3.0)
      with tf.GradientTape() as tape:
          y = x * x
      print(tape.gradient(y, x))

- id: tensor-is-unhashable
  title: A tensor or variable used as a key
  errors: (?:Tensor|Variable) is unhashable
  evidence: '\w\[\w+\] *=|\{[\w.]+ *:|\bset\(|\.add\(| in \w'
  only_in_traceback: true
  explanation: >-
    In TensorFlow 2, `==` compares tensors element by element, so they can't be dictionary keys or
    members of a set.
  advice: Use `tensor.ref()` as the key, and `key.deref()` to get the tensor back.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      weight = tf.Variable(1.0)
      print({weight: "weight"})
  fix:
    code: |
      import tensorflow as tf

      weight = tf.Variable(1.0)
      print({weight.ref(): "weight"})

- id: flags-in-notebook
  title: Command-line flags read inside a notebook
  errors: "Unknown command line flag 'f'"
  evidence: 'flags\.DEFINE_'
  explanation: >-
    Reading a flag parses the process's arguments, and in a notebook those are the kernel's own,
    which include `-f`.
  advice: Define a flag named `f` before reading any, or use plain variables in the notebook.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1"]
    code: |
      import sys

      import tensorflow.compat.v1 as tf

      sys.argv = ["kernel", "-f", "connection.json"]  # as in a notebook
      tf.flags.DEFINE_integer("steps", 3, "How many steps to run.")
      tf.flags.FLAGS(sys.argv)
  fix:
    code: |
      import sys

      import tensorflow.compat.v1 as tf

      sys.argv = ["kernel", "-f", "connection.json"]  # as in a notebook
      tf.flags.DEFINE_string("f", "", "The kernel's connection file.")
      tf.flags.DEFINE_integer("steps", 3, "How many steps to run.")
      tf.flags.FLAGS(sys.argv)
