resource "vault_policy" "operator" {
  name   = "chandler-${var.installation}"
  policy = templatefile("${path.module}/policies/vault.hcl", { mount = var.vault.mount, installation = var.installation })
}

resource "vault_kubernetes_auth_backend_role" "operator" {
  backend                          = var.vault.auth_mount
  role_name                        = vault_policy.operator.name
  bound_service_account_names      = local.service_accounts
  bound_service_account_namespaces = [var.namespace]
  audience                         = var.vault.audience == "" ? null : var.vault.audience
  token_policies                   = [vault_policy.operator.name]
  # The services log in again instead of renewing, so they need nothing from the default policy.
  token_no_default_policy = true
  token_ttl               = 3600
  token_max_ttl           = 3600
}
