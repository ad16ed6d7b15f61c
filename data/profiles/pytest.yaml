show_versions: pytest --version
is_tool: true

spellings:
  - {pattern: ' in [\d.]+ ?s(?:econds)?\b'}
  - {pattern: '^(?:=+|_{3,}|-{3,}|!{3,}) (.*?) [-=_!]+$', replacement: '\1'}
  - pattern: '\s+\[ *\d+%\]$'
noise:
  - '^(platform \w+ --|rootdir:|plugins:|cachedir:|configfile:|inifile:|hypothesis profile|collecting )'
  - '^(test session starts|FAILURES|ERRORS|short test summary info|collected \d+ items?)$'
  - '^-- Docs: '

switches:
  - says: without rewritten assertions
    when: &command '(run_command\(.(?:python -m )?pytest)(?=[ ''"])'
    pattern: *command
    replacement: '\1 --assert=plain'
  - {says: with `--import-mode=importlib`, when: *command, pattern: *command, replacement: '\1 --import-mode=importlib'}
