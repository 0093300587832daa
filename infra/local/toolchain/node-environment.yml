channels: [conda-forge, nodefaults]
dependencies:
  - coredns=1.8.4
