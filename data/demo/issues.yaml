# Sample issues for `reprobot demo`, written for this project. Nobody filed them.
- number: 1
  title: Custom padding layer fails as soon as it is used in a model
  user: {login: reporter-1}
  body: |
    TensorFlow 2.15.1, Python 3.11, Ubuntu 22.04. I want to put a row of zeros in front of each sequence. It is fine on a plain tensor, but building the model stops.

    ```python
    from tensorflow.keras import backend as K

    class ShiftRight(tf.keras.layers.Layer):
        def call(self, steps):
            start = K.zeros(K.stack([K.shape(steps)[0], 1, 8]))
            return K.concatenate([start, steps[:, :-1]], axis=1)

    tokens = tf.keras.Input((20, 8))
    decoder = tf.keras.Model(tokens, ShiftRight()(tokens))
    print(decoder.output_shape)
    ```

    ```
    TypeError: Exception encountered when calling layer "shift_right" (type ShiftRight).

    in user code:

        File "/srv/translate/decoder.py", line 6, in call  *
            start = K.zeros(K.stack([K.shape(steps)[0], 1, 8]))
        File "/srv/translate/.venv/lib/python3.11/site-packages/keras/src/backend.py", line 1694, in zeros  **
            v = tf.zeros(shape=shape, dtype=tf_dtype, name=name)

        TypeError: <tf.Tensor 'shift_right/stack:0' shape=(3,) dtype=int32> is out of scope and cannot be used here. Use return values, explicit Python locals or TensorFlow collections to access it.
    ```
  comments:
    - user: {login: commenter-1}
      body: Add `tf.config.run_functions_eagerly(True)` before `tf.keras.Input(...)`.
    - user: {login: commenter-2}
      body: Replace `K.zeros(K.stack(...))` with `tf.zeros(tf.stack(...))`.

- number: 2
  title: Training stops with "out of scope" in my masking layer
  user: {login: reporter-2}
  body: |
    I can't share the model. It fails in the first step, with TensorFlow 2.15.1:

    ```
    Traceback (most recent call last):
      File "/srv/speech/train.py", line 48, in <module>
        model.fit(clips, words)
    TypeError: in user code:

        File "/srv/speech/masking.py", line 31, in call  *
            keep = K.ones(K.shape(frames))
        File "/srv/speech/env/lib/site-packages/keras/src/backend.py", line 1738, in ones  **
            v = tf.ones(shape=shape, dtype=tf_dtype, name=name)

        TypeError: <tf.Tensor 'model/time_mask/Shape:0' shape=(3,) dtype=int32> is out of scope and cannot be used here. Use return values, explicit Python locals or TensorFlow collections to access it.
    ```

- number: 3
  title: Comparing an integer tensor with a float threshold raises TypeError
  user: {login: reporter-3}
  body: |
    tensorflow 2.15.1, Python 3.11, Debian 12. Counting the readings above a threshold raises an error, though the same line works in NumPy.

    ```
    >>> readings = tf.constant([3, 9, 4, 12])
    >>> tf.reduce_sum(tf.cast(readings > 4.5, tf.int32))
    Traceback (most recent call last):
      File "<stdin>", line 1, in <module>
    TypeError: Cannot convert 4.5 to EagerTensor of dtype int32
    ```
  comments:
    - user: {login: commenter-1}
      body: |
        The two sides need one dtype:

        ```python
        tf.reduce_sum(tf.cast(tf.cast(readings, tf.float32) > 4.5, tf.int32))
        ```

- number: 4
  title: "Feature request: a weighted median reduction"
  user: {login: reporter-4}
  body: |
    It would be useful to have a weighted median beside `tf.reduce_mean`, for robust losses. Please consider adding one. I would be glad to contribute it.

- number: 5
  title: Joining sparse features fails with "generator has no len()"
  user: {login: reporter-5}
  body: |
    tensorflow 2.15.1, Python 3.11. I put two sparse feature blocks side by side. There is no generator in my code.

    ```python
    clicks = tf.sparse.from_dense([[1, 0], [0, 2]])
    views = tf.sparse.from_dense([[0], [7]])
    features = tf.sparse.concat(1, (clicks, views))
    print(tf.sparse.to_dense(features).numpy())
    ```

    ```
    TypeError: object of type 'generator' has no len()
    ```
