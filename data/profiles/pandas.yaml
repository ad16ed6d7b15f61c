show_versions: python -c "import pandas; pandas.show_versions()"

aliases:
  pd: import pandas as pd
imports:
  tm: import pandas.testing as tm
namespaces: [pandas, pandas.testing, pandas.api.types]

spellings:
  - {pattern: '\b(?:Int64|UInt64|Float64)Index\(', replacement: Index(}
  - {pattern: '\bdtype(: |='')str\b', replacement: 'dtype\1object'}

renamed:
  - {versions: ">=2", pattern: '\.iteritems\(\)', replacement: .items()}
  - {versions: ">=2", pattern: '\b(pd|pandas)\.util\.testing\b', replacement: '\1.testing'}
  - {versions: ">=3", pattern: '\.applymap\(', replacement: .map(}
  - {versions: ">=3", pattern: '((?:\bfreq ?= ?|\.resample\()["'']\d*)H(["''])', replacement: '\1h\2'}
  - {versions: ">=3", pattern: '((?:\bfreq ?= ?|\.resample\()["'']\d*)T(["''])', replacement: '\1min\2'}
  - {versions: ">=3", pattern: '((?:\bfreq ?= ?|\.resample\()["'']\d*)S(["''])', replacement: '\1s\2'}

companions:
  - {when: '\.plot[.(]', install: [matplotlib]}
  - {when: '_(parquet|feather)\(|\[pyarrow\]', install: [pyarrow]}
  - {when: '_excel\(', install: [openpyxl]}

equivalents:
  - {type: 'pandas\.(DataFrame|Series|Index)', to: ['{value}.copy()', '{value}.to_numpy()']}
