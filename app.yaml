# The GitHub App manifest. `reprobot setup` adds the addresses and registers it.
name: reprobot
description: Labels new issues, links earlier reports, runs their code and tests the fixes.
public: false
default_permissions:
  issues: write
  contents: read
  metadata: read
default_events:
  - issues
  - issue_comment
  - label
  - repository
