# Mistakes with tensors themselves, in eager and graph code alike.

- id: tensor-item-assignment
  title: Assigning to an element of a tensor
  errors: "(?:Tensor|ResourceVariable)' object does not support item assignment"
  applies_to: {tensorflow: "", keras: ""}
  explanation: Tensors can't be changed in place, and a variable changes only through `assign`.
  advice: >-
    Make a new tensor with `tf.tensor_scatter_nd_update` or `tf.where`. For a variable, write
    `variable[i].assign(value)`.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      values = tf.zeros([3])
      values[1] = 5.0
  fix:
    code: |
      import tensorflow as tf

      values = tf.zeros([3])
      values = tf.tensor_scatter_nd_update(values, [[1]], [5.0])

- id: tensor-indexed-by-array
  title: A tensor indexed with a list or an array
  errors: 'Only integers, slices .{0,140} are valid indices, got (?:array\(|\[\d|<tf\.Tensor.{0,80}shape=\((?:\d|None))'
  unless: 'train_test_split|validation_split|sklearn|enable_numpy_behavior'
  explanation: Unlike a NumPy array, a tensor takes only scalars and slices as indices.
  advice: Use `tf.gather`, or `tf.gather_nd` to index several axes at once.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import numpy as np
      import tensorflow as tf

      print(tf.range(5)[np.array([0, 2])])
  fix:
    code: |
      import numpy as np
      import tensorflow as tf

      print(tf.gather(tf.range(5), np.array([0, 2])))

- id: float32-mixed-with-float64
  title: float32 and float64 in one operation
  errors:
    - 'expected to be a (?:float tensor but is a double|double tensor but is a float) tensor'
    - "Op has type float(?:64 that does not match type float32|32 that does not match type float64)"
  evidence: '[\w)\]] ?[-+*/@] ?[\w(]|\btf\.(?:matmul|multiply|add|subtract|maximum|minimum)\('
  only_in_traceback: true
  explanation: >-
    TensorFlow doesn't convert between dtypes by itself. NumPy makes float64 by default, and
    TensorFlow float32.
  advice: Convert one side with `tf.cast`, or give the NumPy data `dtype="float32"`.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import numpy as np
      import tensorflow as tf

      data = tf.constant(np.ones(3))
      print(tf.ones([3]) * data)
  fix:
    code: |
      import numpy as np
      import tensorflow as tf

      data = tf.constant(np.ones(3))
      print(tf.ones([3]) * tf.cast(data, tf.float32))

- id: object-array-to-tensor
  title: A NumPy array of Python objects
  errors: Failed to convert a NumPy array to a Tensor \(Unsupported object type (?:int|float|bool|list|numpy\.ndarray)\)
  explanation: >-
    The array has dtype `object`. That happens when columns have mixed types or gaps, or when rows
    differ in length.
  advice: >-
    Convert it with `np.asarray(data, dtype="float32")`. Encode text columns and pad uneven rows
    first.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import numpy as np
      import tensorflow as tf

      data = np.array([[1.5, 2.0], [0.5, 3.0]], dtype=object)
      print(tf.convert_to_tensor(data))
  fix:
    code: |
      import numpy as np
      import tensorflow as tf

      data = np.array([[1.5, 2.0], [0.5, 3.0]], dtype=object)
      print(tf.convert_to_tensor(np.asarray(data, dtype="float32")))

- id: batching-uneven-elements
  title: Batching elements of different shapes
  errors:
    - Cannot batch tensors with different shapes
    - "Cannot add tensor to the batch: number of elements does not match"
  evidence: \.batch\(
  explanation: "`Dataset.batch` stacks its elements, so they must all have the same shape."
  advice: Use `padded_batch`, or resize the elements in a `map` before batching.
  labels: [data]
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      rows = tf.data.Dataset.range(1, 4).map(tf.range)
      print(list(rows.batch(2)))
  fix:
    code: |
      import tensorflow as tf

      rows = tf.data.Dataset.range(1, 4).map(tf.range)
      print(list(rows.padded_batch(2)))

- id: tape-used-twice
  title: A GradientTape asked for gradients twice
  errors:
    - pattern: can only be called once on non-persistent tapes
      versions: "<2.4"
    - pattern: non-persistent GradientTape can only be used to ?compute one set
      versions: ">=2.4"
  explanation: A tape frees what it recorded as soon as it has given one gradient.
  advice: Create it with `persistent=True`, or ask for all the gradients in one call.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      x = tf.Variable(3.0)
      with tf.GradientTape() as tape:
          square, cube = x**2, x**3
      print(tape.gradient(square, x), tape.gradient(cube, x))
  fix:
    rewrites:
      - {pattern: '\bGradientTape\(\)', replacement: GradientTape(persistent=True)}

- id: saved-model-path
  title: The path is not a SavedModel folder
  errors: SavedModel file does not exist at
  evidence: '(?:saved_model\.load|from_saved_model|load_model)\('
  unless: 'hub\.|tfhub'
  explanation: >-
    The loader wants the folder that holds `saved_model.pb`, and found no such file under this path.
  advice: >-
    Pass that folder, not the `.pb` file in it, and check the path against the working directory. A
    Keras `.h5` or `.keras` file is loaded with `keras.models.load_model`.
  example:
    package: tensorflow
    versions: ["2.2.0", "2.4.1", "2.10.1", "2.15.1", "2.22.0"]
    code: |
      import tensorflow as tf

      tf.saved_model.save(tf.Module(), "exported")
      tf.saved_model.load("exported/saved_model.pb")
  fix:
    rewrites:
      - {pattern: '((?:load|from_saved_model|load_model)\([''"][^''"\n]+)/saved_model\.pb', replacement: '\1'}

- id: tflite-unsupported-operation
  title: The model has operations that TensorFlow Lite lacks
  errors:
    - We are continually in the process of adding support to TensorFlow Lite for more ops
    - Some of the operators in the model are not supported by the standard TensorFlow Lite runtime
    - op is neither a custom op nor a flex op
  unless: 'OpsSet\.SELECT_TF_OPS'
  cause: library
  explanation: TensorFlow Lite has built-in kernels for only a part of TensorFlow's operations.
  advice: >-
    Add `tf.lite.OpsSet.SELECT_TF_OPS` to `converter.target_spec.supported_ops`. The model then
    needs a runtime with the Flex delegate, which is larger.
  labels: [lite]
  example:
    package: tensorflow
    versions: ["2.4.1", "2.10.1", "2.15.1"]
    code: |
      import tensorflow as tf

      erf = tf.function(lambda x: tf.math.erf(x))
      traced = erf.get_concrete_function(tf.TensorSpec([4]))
      converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
      converter.convert()
  fix:
    rewrites:
      - pattern: '^( *)((?:\w+ = )?(\w*converter)\.convert\(\))'
        replacement: '\1\3.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]\n\1\2'

- id: tflite-flex-delegate-missing
  title: The TensorFlow Lite runtime lacks the Flex delegate
  errors: &flex '(?:Regular TensorFlow ops are|Select TensorFlow op\(s\), included in the given model, is\(are\)) not supported by this interpreter'
  output: *flex
  cause: environment
  explanation: >-
    The model was converted with `SELECT_TF_OPS`, and this interpreter has only the built-in
    operations.
  advice: >-
    In Python, use `tf.lite.Interpreter` from a `tensorflow` release that links the Flex delegate,
    not `tflite_runtime`: 2.4 and 2.15 do, and 2.22 does not. On Android, add `org.tensorflow:tensorflow-lite-select-tf-ops`.
  labels: [lite]
