channels: [conda-forge, nodefaults]
dependencies:
  - opentofu=1.11.5
  - terraform-provider-aws=6.46.0
  - actionlint=1.7.12
  - terraform-provider-vault=5.9.0
