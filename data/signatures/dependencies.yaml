# A library and one of its dependencies, from releases that don't fit together.

- id: built-for-numpy-1
  title: A package built for NumPy 1 is running with NumPy 2
  errors:
    - _ARRAY_API not found
    - numpy\.core\.(?:multiarray|_multiarray_umath|umath) failed to import
    - numpy\.dtype size changed, may indicate binary incompatibility\. Expected 96 from C header, got 88
    - Unable to convert function return value to a Python type! The signature was
  output: A module that was compiled using NumPy 1\.x cannot be run in
  evidence: 'compiled using NumPy 1\.x|_ARRAY_API not found|Expected 96 from C header, got 88|(?i:numpy)[ =:]{1,30}2\.\d'
  cause: environment
  explanation: >-
    NumPy 2 changed its binary interface. Releases built before it, and that set no upper bound on
    NumPy, install beside it and then fail to load.
  advice: Install `numpy<2`, or upgrade the package named in the traceback.
  labels: [install]
  example:
    package: tensorflow
    versions: ["2.10.1"]
    requirements: ["numpy==2.0.2"]
    code: |
      import tensorflow
  fix:
    requirements: ["numpy<2"]

- id: numpy-2-renamed-alias
  title: A name that NumPy 2 removed
  errors: '`np\.(?:float_|complex_|string_|unicode_|NaN|Inf|Infinity|infty|PINF|NINF)` was removed in the NumPy 2\.0 release'
  explanation: NumPy 2 removed the aliases of several types and constants.
  advice: >-
    Use the name that the message gives. If the failing line is in another package, upgrade that
    package or install `numpy<2`.
  example:
    package: numpy
    versions: ["2.2.1"]
    code: |
      import numpy as np

      print(np.array([np.NaN, np.Inf], dtype=np.float_))
  fix:
    rewrites:
      - {pattern: '\b(np|numpy)\.NaN\b', replacement: '\1.nan'}
      - {pattern: '\b(np|numpy)\.(?:Inf|Infinity|infty|PINF)\b', replacement: '\1.inf'}
      - {pattern: '\b(np|numpy)\.NINF\b', replacement: '-\1.inf'}
      - {pattern: '\b(np|numpy)\.float_\b', replacement: '\1.float64'}
      - {pattern: '\b(np|numpy)\.complex_\b', replacement: '\1.complex128'}
      - {pattern: '\b(np|numpy)\.string_\b', replacement: '\1.bytes_'}
      - {pattern: '\b(np|numpy)\.unicode_\b', replacement: '\1.str_'}

- id: numpy-2-removed-function
  title: A function that NumPy 2 removed
  errors: "module 'numpy' has no attribute '(?:product|cumproduct|alltrue|sometrue|round_)'|`np\\.(?:alltrue|sometrue|round_)` was removed"
  explanation: NumPy 2 removed these duplicates of `prod`, `cumprod`, `all`, `any` and `round`.
  advice: >-
    Use the shorter name. If the failing line is in another package, upgrade that package or install
    `numpy<2`.
  example:
    package: numpy
    versions: ["2.2.1"]
    code: |
      import numpy as np

      print(np.product([2, 3]))
  fix:
    rewrites:
      - {pattern: '\b(np|numpy)\.(cum)?product\(', replacement: '\1.\2prod('}
      - {pattern: '\b(np|numpy)\.alltrue\(', replacement: '\1.all('}
      - {pattern: '\b(np|numpy)\.sometrue\(', replacement: '\1.any('}
      - {pattern: '\b(np|numpy)\.round_\(', replacement: '\1.round('}

- id: numpy-2-copy-false
  title: copy=False is strict in NumPy 2
  errors: Unable to avoid copy while creating an array as requested
  evidence: 'copy *= *False'
  explanation: In NumPy 2, `copy=False` forbids a copy. It used to mean "only if needed".
  advice: >-
    Use `np.asarray`. If the failing line is in another package, upgrade that package or install
    `numpy<2`.
  example:
    package: numpy
    versions: ["2.2.1"]
    code: |
      import numpy as np

      print(np.array([1, 2], copy=False))
  fix:
    rewrites:
      - {pattern: '\b(np|numpy)\.array\(([^\n]{1,120}?), *copy *= *False', replacement: '\1.asarray(\2'}

- id: numpy-builtin-alias
  title: np.float, np.int and their like were removed
  errors: "module 'numpy' has no attribute '(?:float|int|bool|object|complex|str)'"
  explanation: These were only other names for Python's own types, and NumPy 1.24 removed them.
  advice: >-
    Write `float`, `int` and so on. If the failing line is in another package, upgrade that package
    or install `numpy<1.24`.
  example:
    package: numpy
    versions: ["2.2.1"]
    code: |
      import numpy as np

      print(np.zeros(2, dtype=np.float))
  fix:
    rewrites:
      - {pattern: '\b(?:np|numpy)\.(float|int|bool|object|complex|str)\b', replacement: '\1'}

- id: numpy-ragged-array
  title: An array from rows of different lengths
  errors: setting an array element with a sequence\. The requested array has an inhomogeneous shape
  evidence: '\b(?:np|numpy)\.(?:as)?array\('
  only_in_traceback: true
  explanation: Since 1.24, NumPy no longer turns uneven rows into an array of objects by itself.
  advice: Pad the rows to one length, or pass `dtype=object` if that is what you want.
  example:
    package: numpy
    versions: ["2.2.1"]
    code: |
      import numpy as np

      print(np.array([[1, 2], [3]]))
  fix:
    code: |
      import numpy as np

      print(np.array([[1, 2], [3]], dtype=object))

- id: numpy-1-20-with-old-tensorflow
  title: TensorFlow before 2.5 with NumPy 1.20 or later
  errors: 'Cannot convert a symbolic Tensor \([^)]*strided_slice[^)]*\) to a numpy array'
  evidence: '_constant_if_small|np\.prod\(shape\)'
  applies_to: {tensorflow: "<2.7", numpy: ">=1.20"}
  cause: environment
  explanation: >-
    These releases call `np.prod` on a symbolic shape and expect an error that NumPy stopped raising
    in 1.20. Recurrent layers are the usual way to meet it.
  advice: Install `numpy<1.20`, or upgrade TensorFlow.
  example:
    package: tensorflow
    versions: ["2.2.0"]
    requirements: ["numpy==1.20.3"]
    code: |
      import tensorflow as tf

      tf.keras.layers.LSTM(4)(tf.keras.Input((5, 3)))
  fix:
    requirements: ["numpy<1.20"]

- id: protobuf-4-with-old-generated-code
  title: protobuf 4 with code generated for protobuf 3
  errors: Descriptors cannot (?:not )?be created directly
  cause: environment
  explanation: >-
    protobuf 4 refuses `_pb2.py` files from older compilers, and older releases of TensorFlow and
    its companions hold such files and set no upper bound on it.
  advice: Install `protobuf<3.21`, or upgrade the package named in the traceback.
  labels: [install]
  example:
    package: tensorflow
    versions: ["2.2.0"]
    requirements: ["protobuf==4.21.12"]
    code: |
      import tensorflow
  fix:
    requirements: ["protobuf<3.21"]

- id: h5py-3-with-old-keras
  title: h5py 3 with an older Keras
  errors: "'str' object has no attribute 'decode'"
  evidence: 'hdf5_format\.py|keras[/\\]engine[/\\]saving\.py'
  cause: environment
  explanation: h5py 3 returns text where it used to return bytes, and older Keras tries to decode it.
  advice: Install `h5py<3`, or upgrade TensorFlow to 2.5 or later.
  labels: [keras]
  example:
    package: tensorflow
    versions: ["2.2.0"]
    requirements: ["h5py==3.1.0"]
    code: |
      import tensorflow as tf

      tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2,))]).save("model.h5")
      tf.keras.models.load_model("model.h5")
  fix:
    requirements: ["h5py<3"]

- id: gast-0-3-with-old-tensorflow
  title: gast 0.3 with an older TensorFlow
  errors: &gast "Bad argument number for Name: 3, expecting 4"
  output: *gast
  cause: environment
  explanation: AutoGraph in these releases was written for gast 0.2, and gast 0.3 changed its classes.
  advice: Install `gast==0.2.2`, or upgrade TensorFlow.
  labels: [autograph]

- id: keras-newer-than-tensorflow
  title: Keras is newer than TensorFlow
  errors: Keras requires TensorFlow 2\.2 or higher
  cause: environment
  explanation: >-
    Keras 2.4 shows this whenever it can't import TensorFlow 2.2 or later, whether that is too old
    or is failing to load.
  advice: >-
    Check that `import tensorflow` works by itself. Then use `tensorflow.keras`, which always
    matches it, in place of the separate `keras` package.
  labels: [install]
