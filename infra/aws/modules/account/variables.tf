variable "installation" {
  description = "The operator's CHANDLER_INSTALLATION."
  type        = string
  validation {
    condition     = can(regex("^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$", var.installation))
    error_message = "It must be up to 40 lower-case letters, digits and hyphens."
  }
}

variable "subnet_ids" {
  description = "Private subnets of one VPC, in at least two zones."
  type        = list(string)
  validation {
    condition     = length(var.subnet_ids) >= 2
    error_message = "RDS needs subnets in at least two zones."
  }
}

variable "clients" {
  description = "Who may connect to the databases. Include the operator's Pods, which log in to check passwords."
  type        = object({ security_group_ids = optional(list(string), []), cidr_blocks = optional(list(string), []) })
  validation {
    condition     = length(var.clients.security_group_ids) + length(var.clients.cidr_blocks) > 0
    error_message = "Name at least one security group or CIDR block, or nothing can connect."
  }
}

variable "operator_role_arn" {
  description = "The operator's own role, which may assume the one made here."
  type        = string
  default     = null
  validation {
    condition     = var.operator_role_arn != null || length(var.trust_statements) > 0
    error_message = "Set it to the role_arn output of the installation's main module."
  }
}

variable "trust_statements" {
  description = "Other statements of the role's trust policy, each as JSON. The main module lets the operator's Pods in with these."
  type        = list(string)
  default     = []
}

variable "tags" {
  description = "Tags for what this module makes."
  type        = map(string)
  default     = {}
}
