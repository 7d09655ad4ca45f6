# These run in the environment that is active. CONTRIBUTING.md says how to make one.
repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff check, entry: ruff check, language: system, types: [python]}
      - {id: format, name: ruff format, entry: ruff format, language: system, types: [python]}
      - id: mypy
        name: mypy
        entry: mypy --strict flagkit
        language: system
        files: ^flagkit/
        pass_filenames: false
      - id: references
        name: generated references
        entry: examples/generate.sh --check
        language: system
        files: ^(flagkit|examples)/
        pass_filenames: false
