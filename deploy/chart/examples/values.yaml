# The least that a full installation needs. docs/how-to/platform/aws.md gives the real role and Vault settings.
image:
  registry: registry.example.com/chandler
installation: example
aws:
  region: eu-west-1
  roleArn: arn:aws:iam::111111111111:role/chandler-example
vault:
  address: https://vault.example.com:8200
