show_versions: python -c "import sympy; print(sympy.__version__)"

imports:
  sp: import sympy as sp
  sym: import sympy as sym
  sy: import sympy as sy
  sm: import sympy as sm
# As in isympy and the library's own doctests.
prelude: from sympy import *
definitions:
  - {names: "[fgh]", value: 'Function("{name}")'}
  - {names: "[kmn]", value: 'Symbol("{name}", integer=True)'}
  - {names: '[a-z]\d?|alpha|theta|phi|psi|omega|mu|nu|rho|sigma|tau', value: 'Symbol("{name}")'}
displays:
  - __import__("sympy").pretty({value}, use_unicode=True, wrap_line=False)
  - __import__("sympy").pretty({value}, use_unicode=False, wrap_line=False)

spellings:
  - {pattern: '\b(EmptySet|UniversalSet)\(\)', replacement: '\1'}
  - {pattern: '\bFiniteSet\(((?:[^()]|\([^()]*\))*)\)', replacement: '{\1}'}
  - {pattern: '\bS\.(?=Reals|Integers|Naturals|Complexes)'}

renamed:
  - {versions: ">=1.10", pattern: '\bCoordSysCartesian\b', replacement: CoordSys3D}
  - {versions: ">=1.10", pattern: '\bsympy\.printing\.(c|f|cxx)code import', replacement: sympy import}

companions:
  - {when: '\blambdify\(', install: [numpy]}
  - {when: '\bplot\w*\(', install: [matplotlib, numpy]}
  - {when: '\bparse_(latex|autolev)\(', install: [antlr4-python3-runtime]}
# Its parsers were generated for one version each.
ranges:
  - {package: sympy, versions: "<1.11", companion: antlr4-python3-runtime, range: "==4.7.*"}
  - {package: sympy, versions: "<1.12", companion: antlr4-python3-runtime, range: "==4.10.*"}
  - {package: sympy, companion: antlr4-python3-runtime, range: "==4.11.*"}

equivalents:
  - {type: 'sympy\.MatrixExpr', to: ['{value}.as_explicit()']}
  - {type: 'sympy\.MatrixBase', to: ['{value}.as_mutable()', '{value}.as_immutable()']}
switches:
  - {says: without the cache, variables: {SYMPY_USE_CACHE: "no"}}
