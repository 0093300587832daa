channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=24.13.0
