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
