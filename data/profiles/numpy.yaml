show_versions: python -c "import sys, numpy; print(numpy.__version__); print(sys.version)"

aliases:
  np: import numpy as np
imports:
  ma: import numpy.ma as ma
namespaces: [numpy, numpy.testing, numpy.linalg]

spellings:
  - {pattern: '\bnp\.(?:u?int|float|complex|str_|bytes_|longdouble)\d*\(([^()]*)\)', replacement: '\1'}
  - {pattern: '\bnp\.(True|False)_', replacement: '\1'}
  - {pattern: '(?<=\]),\s*shape=\([\d, ]+\)(?=\)|,\s*dtype=(?:u?int|float)\d+\)$)(?<=array\((?s:.*))'}

renamed:
  - {versions: ">=1.24", pattern: '\b(?:np|numpy)\.(int|float|object|str|complex)\b', replacement: '\1'}
  - {versions: ">=2", pattern: '\b(np|numpy)\.(?:NaN|NAN)\b', replacement: '\1.nan'}
  - {versions: ">=2", pattern: '\b(np|numpy)\.(?:Inf|Infinity|infty|PINF)\b', replacement: '\1.inf'}
  - {versions: ">=2", pattern: '\b(np|numpy)\.float_\b', replacement: '\1.float64'}
  - {versions: ">=2", pattern: '\b(np|numpy)\.product\(', replacement: '\1.prod('}

equivalents:
  - {type: numbers, to: ['np.array({value})']}
  - {type: 'numpy\.ndarray', to: ['{value}.copy()', '{value}.tolist()']}
  - {type: 'numpy\.generic', to: ['{value}.item()']}
  - {type: 'numpy\.matrix', to: ['np.asarray({value})']}
