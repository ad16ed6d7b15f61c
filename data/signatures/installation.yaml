# Installing and loading TensorFlow. These need another system, so they have no examples.

- id: windows-runtime-missing
  title: Windows can't find a DLL that TensorFlow needs
  errors:
    - "DLL load failed(?: while importing \\w+)?: (?:The specified module could not be found|Das angegebene Modul wurde nicht|找不到指定的模块|Le module spécifié est introuvable|No se puede encontrar el módulo|Не найден указанный модуль|Impossibile trovare il modulo|지정된 모듈을 찾을 수|指定されたモジュールが見つかりません|Não foi possível encontrar o módulo)"
    - "Could not find (?:the DLL\\(s\\) )?'msvcp140"
  evidence: '_pywrap_tensorflow|msvcp140'
  cause: environment
  explanation: >-
    TensorFlow's native library is there, but one that it depends on is not. That is usually the
    Microsoft Visual C++ runtime; for `tensorflow-gpu` 2.0 and older it can also be CUDA or cuDNN.
  advice: >-
    Install the current Microsoft Visual C++ Redistributable for x64, and open a new terminal. With
    an older GPU build, also check that the CUDA and cuDNN it was built for are on `PATH`.
  labels: [install, windows]

- id: windows-dll-initialization
  title: TensorFlow's DLL fails as it starts
  errors: "DLL load failed(?: while importing \\w+)?(?:: A dynamic link library \\(DLL\\) initialization routine failed| with error code (?:-1073741795|3221225501))"
  evidence: _pywrap_tensorflow
  cause: environment
  explanation: >-
    The usual causes are a processor without AVX, which the published builds have needed since 1.6,
    and an outdated Microsoft Visual C++ runtime.
  advice: >-
    Update the Visual C++ Redistributable for x64, and check that your processor lists AVX. Without
    AVX, TensorFlow has to be built from source.
  labels: [install, windows]

- id: processor-lacks-avx
  title: The processor lacks instructions that this build uses
  errors:
    - ^SIGILL
    - compiled to use AVX2? instructions, but these aren't available
  evidence: &dies_on_import "(?i)import(?:ing)? tensorflow[^\\n]{0,60}(?:\\n[^\\n]*){0,2}illegal (?:hardware )?instruction|illegal (?:hardware )?instruction[^\\n]{0,60}\\bimport|instructions, but these aren't available"
  unless: &arm '(?i)jetson|aarch64|raspberry'
  applies_to: {tensorflow: ">=1.6,!=2.4.0"}
  cause: environment
  explanation: >-
    The published x86 builds need AVX. Older and low-power processors lack it, and so do some
    virtual machines and x86 emulation on Apple silicon.
  advice: >-
    On Linux, `grep -c avx /proc/cpuinfo` prints 0 if it is missing; then build from source or use
    another machine. On Apple silicon, use an arm64 Python.
  labels: [install]

- id: avx2-in-tensorflow-2-4-0
  title: TensorFlow 2.4.0 needs AVX2
  errors: ^SIGILL
  evidence: [*dies_on_import, '\b2\.4\.0']
  unless: *arm
  applies_to: {tensorflow: "==2.4.0"}
  cause: library
  explanation: Unlike its neighbours, 2.4.0 was built to need AVX2, which older processors lack.
  advice: Upgrade to 2.4.1 or later, which need only AVX.
  labels: [install]

- id: no-wheel-for-this-python
  title: pip finds no TensorFlow for this Python
  output: 'No matching distribution found for tensorflow(?:-cpu|-gpu)?(?![\w-])|tensorflow\S{0,120}\.whl is not a supported wheel on this platform'
  unless: 'Could not fetch URL|NewConnectionError|SSLError|ProxyError'
  cause: environment
  explanation: >-
    Each TensorFlow release is published for only a few Python versions and for 64-bit systems. pip
    reports a release that doesn't fit this interpreter as if it didn't exist.
  advice: >-
    Compare `python -VV` with the Python versions that the release's wheels name, and make a virtual
    environment with one of those. Upgrade pip too, since an old one doesn't know newer wheel tags.
  labels: [install]

- id: tensorflow-not-installed
  title: TensorFlow is not installed for this interpreter
  errors: "^(?:ModuleNotFound|Import)Error: No module named '?tensorflow'?$"
  unless: '\bbazel\b'
  cause: environment
  explanation: >-
    The Python that runs this code is probably not the one that TensorFlow was installed into.
    Notebooks and IDEs often use one of their own.
  advice: >-
    Print `sys.executable` where the import fails, and install with that interpreter's
    `-m pip install tensorflow`. In a notebook, `%pip install tensorflow` does so.
  labels: [install]

- id: system-library-too-old
  title: The system's C or C++ library is older than this build needs
  errors: "^\\w+Error: .*version [`'](?:GLIBC|GLIBCXX|CXXABI)_[\\d.]+' not found"
  cause: environment
  explanation: This binary was built against a newer glibc or libstdc++ than the one that was loaded.
  advice: >-
    For `GLIBCXX` or `CXXABI`, update libstdc++; in a conda environment that is the `libstdcxx-ng`
    package. For `GLIBC`, use a newer system or a container.
  labels: [install]

- id: custom-op-built-for-another-release
  title: An add-on was built for another TensorFlow release
  errors: '^NotFoundError: .{0,400}undefined symbol: _Z\w{0,8}(?:10tensorflow|3tsl|4absl)'
  evidence: load_op_library|load_library
  cause: environment
  explanation: >-
    Compiled operations, such as those of TensorFlow Text, Addons and I/O, load only into the
    TensorFlow release that they were built against.
  advice: >-
    Install the add-on's release that matches your TensorFlow. Rebuild an operation of your own with
    the flags from `tf.sysconfig.get_compile_flags()` and `get_link_flags()`.
  labels: [install]
