-- It has no owner and no tracking mark, so neither the claim's deletion nor a sync removes it.
local os = require("os")
local snapshot = {
  apiVersion = obj.apiVersion,
  kind = "DatabaseSnapshot",
  -- Seconds, because a date would not fit after the longest name of a claim.
  metadata = { name = obj.metadata.name .. "-" .. os.time(), namespace = obj.metadata.namespace },
  spec = { claimName = obj.metadata.name },
}
return { { operation = "create", resource = snapshot } }
