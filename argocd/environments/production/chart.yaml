# Values for deploy/chart. docs/how-to/platform/aws.md gives the real role and Vault settings.
image:
  registry: registry.example.com/chandler
installation: production
aws:
  region: eu-west-1
  roleArn: arn:aws:iam::222222222222:role/chandler-production
vault:
  address: https://vault.production.example.com:8200
  role: chandler-production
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
