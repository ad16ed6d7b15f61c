show_versions: mypy --version
is_tool: true
command: mypy {file}

spellings:
  - pattern: '\bbuiltins\.'
noise:
  - '^Found \d+ errors? in '

switches:
  - {says: without its cache, when: &command '(run_command\(.mypy) ', pattern: *command, replacement: '\1 --no-incremental '}
