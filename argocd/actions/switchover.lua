-- Any new value asks for one switchover. Git does not mention this annotation, so self-heal leaves it alone.
local os = require("os")
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations["database.kubedaily.com/switchover"] = os.date("!%Y-%m-%dT%H:%M:%SZ")
return obj
