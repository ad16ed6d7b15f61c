show_versions: pytest --version
command: pytest {file}

spellings:
  - {pattern: ' in [\d.]+ ?s(?:econds)?\b'}
  - {pattern: '^(?:=+|_{3,}|-{3,}|!{3,}) (.*?) [-=_!]+$', replacement: '\1'}
  - pattern: '\s+\[ *\d+%\]$'
noise:
  - '^(platform \w+ --|rootdir:|plugins:|cachedir:|configfile:|inifile:|hypothesis profile|collecting )'
  - '^(test session starts|FAILURES|ERRORS|short test summary info|collected \d+ items?)$'
  - '^-- Docs: '
