# Values for deploy/chart. docs/how-to/platform/aws.md gives the real role and Vault settings.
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
  # kube-prometheus-stack ignores these two unless they have the name of its Helm release.
  serviceMonitor:
    enabled: true
    labels: { release: kube-prometheus-stack }
  prometheusRule:
    enabled: true
    labels: { release: kube-prometheus-stack }
  dashboards:
    enabled: true
