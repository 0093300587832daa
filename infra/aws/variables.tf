variable "installation" {
  description = "Whose databases these are. It must never change, and staging and production never share one."
  type        = string
}

variable "subnet_ids" {
  description = "Private subnets of one VPC, in at least two zones."
  type        = list(string)
}

variable "clients" {
  description = "Who may connect to the databases. Include the operator's Pods, which log in to check passwords."
  type        = object({ security_group_ids = optional(list(string), []), cidr_blocks = optional(list(string), []) })
}

variable "irsa_provider_arns" {
  description = "For IRSA: the IAM OIDC provider of each cluster."
  type        = list(string)
  default     = []
  validation {
    condition     = alltrue([for arn in var.irsa_provider_arns : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:oidc-provider/.+", arn))])
    error_message = "Each must be the ARN of an IAM OIDC provider, not the issuer's URL."
  }
}

variable "pod_identity_clusters" {
  description = "For EKS Pod Identity: the name of each cluster in this account and region."
  type        = list(string)
  default     = []
  validation {
    condition     = (length(var.pod_identity_clusters) > 0) != (length(var.irsa_provider_arns) > 0)
    error_message = "Set either pod_identity_clusters or irsa_provider_arns."
  }
}

variable "namespace" {
  description = "The namespace that the chart is installed in."
  type        = string
  default     = "platform-system"
  validation {
    condition     = can(regex("^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$", var.namespace))
    error_message = "It must be the name of one namespace."
  }
}

variable "other_role_arns" {
  description = "The roles that classes name in roleArn: one from modules/account for each other account or region."
  type        = list(string)
  default     = []
  validation {
    condition     = alltrue([for arn in var.other_role_arns : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:role/[^*?]+$", arn))])
    error_message = "Each must be the ARN of one IAM role."
  }
}

variable "vault" {
  description = "Vault's address as Pods reach it, its KV version 2 mount, and its Kubernetes login. Both mounts must exist."
  type = object({
    address    = string
    mount      = optional(string, "secret")
    auth_mount = optional(string, "kubernetes")
    audience   = optional(string, "")
  })
  validation {
    condition     = alltrue([for mount in [var.vault.mount, var.vault.auth_mount] : can(regex("^[\\w-]+(/[\\w-]+)*$", mount))])
    error_message = "Each mount must be a path such as secret."
  }
}

variable "tags" {
  description = "Tags for what this module makes."
  type        = map(string)
  default     = {}
}
