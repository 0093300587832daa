-- Argo CD has no health check for an Application, so without this the root's waves would wait for nothing.
local status = obj.status or {}
local health = status.health or {}
local sync = (status.sync or {}).status
local operation = status.operationState or {}

-- What Prune=false keeps stays out of sync for good, and must not hold up later waves.
local unsynced = false
for _, resource in ipairs(status.resources or {}) do
  if resource.status == "OutOfSync" and not resource.requiresPruning then unsynced = true end
end

if operation.phase == "Running" then
  return { status = "Progressing", message = operation.message }
end
-- An Application that could not be rendered has no resources, and so calls itself Healthy.
if sync ~= "Synced" and sync ~= "OutOfSync" then
  local problem = (status.conditions or {})[1] or { message = "Waiting to be compared with Git" }
  return { status = "Progressing", message = problem.message }
end
if unsynced and (operation.phase == "Failed" or operation.phase == "Error") then
  return { status = "Degraded", message = operation.message }
end
if unsynced then
  return { status = "Progressing", message = "Waiting to be synced" }
end
if health.status == "Healthy" or health.status == "Degraded" or health.status == "Suspended" then
  return { status = health.status, message = health.message }
end
-- Missing and Unknown would not count towards the parent's health.
return { status = "Progressing", message = health.message }
