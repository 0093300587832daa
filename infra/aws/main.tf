locals {
  service_accounts = ["database-claim-operator", "database-worker"]

  irsa_trust = [for arn in var.irsa_provider_arns : jsonencode({
    Effect    = "Allow"
    Principal = { Federated = arn }
    Action    = "sts:AssumeRoleWithWebIdentity"
    Condition = {
      StringEquals = {
        "${split(":oidc-provider/", arn)[1]}:aud" = "sts.amazonaws.com"
        "${split(":oidc-provider/", arn)[1]}:sub" = [for name in local.service_accounts : "system:serviceaccount:${var.namespace}:${name}"]
      }
    }
  })]

  pod_identity_trust = [for cluster in var.pod_identity_clusters : jsonencode({
    Effect    = "Allow"
    Principal = { Service = "pods.eks.amazonaws.com" }
    Action    = ["sts:AssumeRole", "sts:TagSession"]
    Condition = {
      StringEquals = {
        "aws:RequestTag/eks-cluster-name"           = cluster
        "aws:RequestTag/kubernetes-namespace"       = var.namespace
        "aws:RequestTag/kubernetes-service-account" = local.service_accounts
      }
    }
  })]
}

module "account" {
  source           = "./modules/account"
  installation     = var.installation
  subnet_ids       = var.subnet_ids
  clients          = var.clients
  trust_statements = concat(local.irsa_trust, local.pod_identity_trust)
  tags             = var.tags
}

resource "aws_eks_pod_identity_association" "services" {
  for_each        = { for pair in setproduct(var.pod_identity_clusters, local.service_accounts) : join("/", pair) => pair }
  cluster_name    = each.value[0]
  namespace       = var.namespace
  service_account = each.value[1]
  role_arn        = module.account.role_arn
  tags            = var.tags
}

resource "aws_iam_role_policy" "assume_role" {
  count  = length(var.other_role_arns)
  name   = "assume-role-${count.index}"
  role   = module.account.role_name
  policy = templatefile("${path.module}/policies/assume-role.json", { role = var.other_role_arns[count.index] })
}
