local annotations = obj.metadata.annotations or {}
annotations["platform.example.com/paused"] = nil
-- An empty table would be encoded as a list.
obj.metadata.annotations = next(annotations) and annotations or nil
return obj
