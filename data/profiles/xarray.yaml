show_versions: python -c "import xarray; xarray.show_versions()"

aliases:
  xr: import xarray as xr
namespaces: [xarray, xarray.testing]

spellings:
  - pattern: '(?: Size:)? \d+[kMGT]?B\b'

renamed:
  - {versions: ">=2022.6", pattern: '\bxr\.ufuncs\.(?=[a-z])', replacement: '__import__("numpy").'}

companions:
  - {when: '\.chunk\(|\bchunks ?=|open_mfdataset|dask', install: [dask, toolz]}
  - {when: 'to_netcdf\(|open_data(set|array)\(', install: [netcdf4, scipy]}
  - {when: '_zarr\(', install: [zarr]}
  - {when: '\.interp(_like|olate_na)?\(', install: [scipy]}
  - {when: '\.plot[.(]', install: [matplotlib]}
  - {when: cftime, install: [cftime]}

equivalents:
  - {type: 'xarray\.(DataArray|Dataset)', to: ['{value}.compute()', '{value}.copy(deep=True)']}
switches:
  - {says: without bottleneck, add: xr.set_options(use_bottleneck=False)}
  - {says: without flox, when: groupby|resample, add: xr.set_options(use_flox=False)}
