show_versions: python -c "import sklearn; sklearn.show_versions()"

imports:
  datasets: from sklearn import datasets
  linear_model: from sklearn import linear_model
  metrics: from sklearn import metrics
  preprocessing: from sklearn import preprocessing
  svm: from sklearn import svm
  sp: import scipy.sparse as sp
  sparse: from scipy import sparse

renamed:
  - versions: ">=0.24"
    pattern: '\bfrom sklearn\.datasets import samples_generator\b'
    replacement: from sklearn import datasets as samples_generator
  - {versions: ">=0.24", pattern: '\bsklearn\.datasets\.samples_generator\b', replacement: sklearn.datasets}
  - {versions: ">=0.20", pattern: '\bsklearn\.(?:cross_validation|grid_search)\b', replacement: sklearn.model_selection}
  - {versions: ">=0.24", pattern: '\bsklearn\.utils\.testing\b', replacement: sklearn.utils._testing}
  - {versions: ">=0.23", pattern: '\bfrom sklearn\.externals import joblib\b', replacement: import joblib}
  - {versions: ">=1.4", pattern: '(\bOneHotEncoder\([^()]*)\bsparse ?=', replacement: '\1sparse_output='}
  - {versions: ">=1.4", pattern: '\bbase_estimator(?= ?=)', replacement: estimator}
  - {versions: ">=1.7", pattern: '\bstore_cv_values\b', replacement: store_cv_results}
  - {versions: ">=1.2", pattern: '\.get_feature_names\(', replacement: .get_feature_names_out(}

options: [svd_solver, eigen_solver]
equivalents:
  - {type: 'scipy\.(spmatrix|_spbase)', to: ['{value}.toarray()', '{value}.tocsr()']}
switches:
  - {says: in one process, when: &jobs '\bn_jobs ?= ?(?!1\b)-?\d+', pattern: *jobs, replacement: n_jobs=1}
