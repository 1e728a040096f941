version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 25
  exclusions:
    presets:
      - std-error-handling
