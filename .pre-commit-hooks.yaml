- id: arrears
  name: arrears
  description: Stops a commit that introduces dead code. The first run builds arrears.
  entry: arrears collect --base HEAD --tracked --lens unused-code --check
  language: python
  pass_filenames: false
  # A commit that only deletes a caller has no file to pass.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: arrears-installed
  name: arrears
  description: The same, with the arrears that is on the path.
  entry: arrears collect --base HEAD --tracked --lens unused-code --check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
