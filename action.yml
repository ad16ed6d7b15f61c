name: reprobot
description: Labels new issues, links earlier reports, runs their code and tests the fixes.
branding:
  icon: check-circle
  color: green

inputs:
  token:
    description: A token that can write issues and read contents.
    default: ${{ github.token }}
  sync-minutes:
    description: Time for fetching history before the triage. A long history arrives over several scheduled runs.
    default: "2"
  cache-gb:
    description: The most that cached environments may take of the repository's Actions cache.
    default: "4"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install reprobot
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/reprobot/venv"
        "$RUNNER_TEMP/reprobot/venv/bin/pip" install --quiet \
          --requirement "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH"

    # Ubuntu 24.04 denies bubblewrap its user namespace. A self-hosted runner is its owner's to set.
    - name: Allow the sandbox
      if: runner.environment == 'github-hosted' && runner.os == 'Linux'
      shell: bash
      continue-on-error: true # without a sandbox, the other stages still work
      run: sudo sysctl --quiet --ignore --write kernel.apparmor_restrict_unprivileged_userns=0

    - name: Restore the history
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reprobot/home
        key: reprobot-history-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: reprobot-history-

    - name: Restore the environments
      id: restored
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reprobot/cache
        key: reprobot-environments-${{ runner.arch }}-none
        restore-keys: reprobot-environments-${{ runner.arch }}-

    - name: Triage
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REPROBOT_HOME: ${{ runner.temp }}/reprobot/home
        REPROBOT_CACHE: ${{ runner.temp }}/reprobot/cache
        REPROBOT_CACHE_GB: ${{ inputs.cache-gb }}
        SYNC_MINUTES: ${{ inputs.sync-minutes }}
      run: '"$RUNNER_TEMP/reprobot/venv/bin/reprobot" action --sync-minutes "$SYNC_MINUTES"'

    # The cache is read-only in a run that an issue or a comment starts.
    - name: Save the history
      if: ${{ !cancelled() && !github.event.issue && !github.event.pull_request }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reprobot/home
        key: reprobot-history-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Name the environments
      id: built
      if: ${{ !github.event.issue && !github.event.pull_request }}
      shell: bash
      run: |
        mkdir -p "$RUNNER_TEMP/reprobot/cache" && cd "$_"
        digest=$(find . -maxdepth 3 -path '*/environments/*' | sort | sha256sum)
        echo "key=reprobot-environments-$RUNNER_ARCH-${digest:0:16}" >> "$GITHUB_OUTPUT"

    - name: Save the environments, if they changed
      if: ${{ !github.event.issue && !github.event.pull_request && steps.built.outputs.key != steps.restored.outputs.cache-matched-key }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reprobot/cache
        key: ${{ steps.built.outputs.key }}
