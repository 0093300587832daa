# One entry for each service. An operator also has generated/rules/<name>.yaml; without it, a service gets no API token.
#   uses:     aws, vault or databases; each brings the settings and files of the values of that name
#   settings: its own environment variables, as templates; an empty one is left out
database-claim-operator:
  uses: [aws, vault, databases]
  settings:
    CHANDLER_INSTALLATION: '{{ required "installation must be set" .Values.installation }}'
    CHANDLER_HOLDER: '{{ .Values.holder }}'
website-operator:
  uses: []
  settings: {}
