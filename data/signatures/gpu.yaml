# Errors that need a GPU, so they have no examples.

- id: cuda-library-not-found
  title: A CUDA or cuDNN library can't be loaded
  errors:
    - 'libcu(?:blas|dart|dnn|solver|fft|rand|sparse)\.so[\d.]*: cannot open shared object file'
    - "Could not find '(?:cudart|cudnn)64_\\d+\\.dll'"
  # Machines without a GPU log most of these too, so a mention of libcudart alone is not enough.
  output:
    - 'Could not (?:load library|locate) (?:lib)?(?:cudnn|cublas|zlibwapi)\w*\.(?:dll|so)'
    - "Could not load dynamic library '(?:lib)?cu(?:dnn|blas|solver|sparse)[^\\n]*\\n(?:[^\\n]*\\n){0,12}?[^\\n]*Cannot dlopen some GPU libraries"
  topics: [accelerator, install]
  cause: environment
  needs_hardware: true
  explanation: >-
    Each TensorFlow release loads particular versions of CUDA and cuDNN by file name. That file, or
    one it depends on, is not on the library path.
  advice: >-
    Install the versions that your release was tested with, and put their folders on
    `LD_LIBRARY_PATH`, or on `PATH` on Windows. On Linux, `pip install "tensorflow[and-cuda]"` does
    this for recent releases.
  labels: [gpu, install]

- id: cudnn-failed-to-start
  title: cuDNN failed to start
  errors:
    - Failed to get convolution algorithm
    - No algorithm worked!
    - Fail to find the dnn implementation
    - DNN library (?:is not found|initialization failed)
  unless: 'Loaded runtime CuDNN library'
  cause: environment
  needs_hardware: true
  explanation: >-
    Most often the GPU has no memory left for cuDNN, since TensorFlow reserves nearly all of it at
    start and other processes may hold some. A cuDNN that doesn't fit this release does the same.
  advice: >-
    Close other processes that `nvidia-smi` lists, and set `TF_FORCE_GPU_ALLOW_GROWTH=true` before
    starting Python. The log lines above the traceback usually name the cause.
  labels: [gpu]

- id: cudnn-version-mismatch
  title: The installed cuDNN is not the one TensorFlow was built with
  errors:
    - Failed to get convolution algorithm|No algorithm worked!|Fail to find the dnn implementation
    - DNN library (?:is not found|initialization failed)|GetConvolveAlgorithms
  output: &cudnn_mismatch 'Loaded runtime CuDNN library: [^\n]{1,60} but source was compiled with'
  evidence: *cudnn_mismatch
  cause: environment
  needs_hardware: true
  explanation: >-
    The log line "Loaded runtime CuDNN library" names both versions. The loaded one must have the
    same major version and at least the same minor one.
  advice: Install the cuDNN that the line asks for, and take older copies off the library path.
  labels: [gpu]

- id: cublas-failed-to-start
  title: cuBLAS failed to start
  errors: 'Blas x?S?GEMM(?:Batched)? launch failed|Attempting to perform BLAS operation using StreamExecutor without BLAS support'
  evidence: 'failed to create cublas handle|CUBLAS_STATUS_(?:ALLOC_FAILED|NOT_INITIALIZED)'
  cause: environment
  needs_hardware: true
  explanation: cuBLAS couldn't create its handle, most often because the GPU's memory is all taken.
  advice: >-
    Close other processes that `nvidia-smi` lists, and set `TF_FORCE_GPU_ALLOW_GROWTH=true` before
    starting Python.
  labels: [gpu]

- id: gpu-out-of-memory
  title: The GPU ran out of memory
  errors: 'OOM when allocating tensor .{0,200}GPU'
  # Memory that grows from step to step is another matter, and a smaller batch only delays it.
  unless: '(?i)\bleak|after (?:\w+ ){1,3}(?:epochs|iterations|steps)|after training|clear_session|regression'
  cause: environment
  explanation: The tensors alive at this step, with the one being allocated, don't fit on the GPU.
  advice: >-
    Try a smaller batch or input, or mixed precision, and check with `nvidia-smi` that nothing else
    is using the card. The shape in the message shows whether one tensor is larger than you meant.
  labels: [gpu]

- id: driver-too-old
  title: The NVIDIA driver is too old for this CUDA
  errors: &old_driver CUDA driver version is insufficient for CUDA runtime version
  output: *old_driver
  topics: accelerator
  cause: environment
  needs_hardware: true
  explanation: Each CUDA release needs a driver at least as new as itself, or of the same major series.
  advice: >-
    Update the driver. The "CUDA Version" that `nvidia-smi` prints is the newest that the present
    one fully supports.
  labels: [gpu, install]

- id: gpu-architecture-not-in-build
  title: This build has no kernels for this GPU
  errors: &no_kernels 'no kernel image is available for execution on the device|device kernel image is invalid|CUDA_ERROR_NO_BINARY_FOR_GPU'
  output: *no_kernels
  topics: accelerator
  cause: environment
  needs_hardware: true
  explanation: A build holds kernels for certain compute capabilities, and this card's is not among them.
  advice: >-
    For a card newer than the release, upgrade. For an older card, use an earlier release or build
    from source for its compute capability.
  labels: [gpu]

- id: libdevice-not-found
  title: XLA can't find CUDA's libdevice
  errors: 'libdevice not found at|JIT compilation failed'
  evidence: "libdevice not found at|Can't find libdevice directory"
  cause: environment
  needs_hardware: true
  explanation: >-
    XLA compiles GPU code with `nvvm/libdevice` from the CUDA toolkit, which some CUDA packages
    leave out.
  advice: >-
    Install the toolkit's nvcc component, and set `XLA_FLAGS=--xla_gpu_cuda_data_dir=DIR`, where
    `DIR` is the folder that holds `nvvm`.
  labels: [gpu, xla]
