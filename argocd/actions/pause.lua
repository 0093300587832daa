-- Git does not mention this annotation, so self-heal leaves it alone.
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations["platform.example.com/paused"] = "true"
return obj
