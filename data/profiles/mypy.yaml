show_versions: mypy --version
is_tool: true
command: mypy {file}

spellings:
  - {pattern: '^\S+\.pyi?:\d+(?::\d+)?: '}
  - pattern: '\bbuiltins\.'
noise:
  - '^Found \d+ errors? in '
