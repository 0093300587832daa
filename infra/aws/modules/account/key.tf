resource "aws_kms_key" "databases" {
  description             = "Databases and snapshots of the Chandler installation ${var.installation}"
  enable_key_rotation     = true
  deletion_window_in_days = 30
  tags                    = var.tags

  # Without the key, no database or snapshot can ever be read again.
  lifecycle {
    prevent_destroy = true
  }
}

resource "aws_kms_alias" "databases" {
  name          = "alias/${local.name}"
  target_key_id = aws_kms_key.databases.key_id
}
