show_versions: pylint --version
is_tool: true
command: pylint {file}

noise:
  - '^(\*{5,} Module |-{10,}$|Your code has been rated|No config file found|Using config file)'

switches:
  - {says: in one process, when: &jobs ' (-j ?|--jobs[= ])\d+', pattern: *jobs}
