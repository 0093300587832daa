locals {
  name  = "chandler-${var.installation}"
  ports = { postgres = 5432, mysql = 3306, redis = 6379 }

  # Keyed by position, because the ids may be unknown until apply.
  clients = merge(
    { for index, id in var.clients.security_group_ids : "group-${index}" => { group = id, cidr = null } },
    { for index, cidr in var.clients.cidr_blocks : "cidr-${index}" => { group = null, cidr = cidr } },
  )
  ingress = {
    for pair in setproduct(keys(local.ports), keys(local.clients)) :
    join("-", pair) => merge(local.clients[pair[1]], { engine = pair[0], port = local.ports[pair[0]] })
  }
}

data "aws_subnet" "first" {
  id = var.subnet_ids[0]
}

# A class names one subnet group for both services.
resource "aws_db_subnet_group" "databases" {
  name       = local.name
  subnet_ids = var.subnet_ids
  tags       = var.tags
}

resource "aws_elasticache_subnet_group" "databases" {
  name       = aws_db_subnet_group.databases.name
  subnet_ids = var.subnet_ids
  tags       = var.tags
}

resource "aws_security_group" "databases" {
  name        = local.name
  description = "Databases of the Chandler installation ${var.installation}"
  vpc_id      = data.aws_subnet.first.vpc_id
  tags        = var.tags
}

resource "aws_vpc_security_group_ingress_rule" "clients" {
  for_each                     = local.ingress
  security_group_id            = aws_security_group.databases.id
  description                  = each.value.engine
  ip_protocol                  = "tcp"
  from_port                    = each.value.port
  to_port                      = each.value.port
  referenced_security_group_id = each.value.group
  cidr_ipv4                    = each.value.cidr
  tags                         = var.tags
}
