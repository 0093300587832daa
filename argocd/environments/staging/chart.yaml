# Values for deploy/chart. docs/aws.md gives the real role and Vault settings.
image:
  registry: registry.example.com/chandler
installation: staging
aws:
  region: eu-west-1
  roleArn: arn:aws:iam::111111111111:role/chandler-staging
vault:
  address: https://vault.staging.example.com:8200
  role: chandler-staging
monitoring:
  serviceMonitor:
    enabled: true
  prometheusRule:
    enabled: true
  dashboards:
    enabled: true
