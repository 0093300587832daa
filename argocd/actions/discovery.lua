local paused = (obj.metadata.annotations or {})["platform.example.com/paused"] == "true"
return {
  pause = { disabled = paused, iconClass = "fa fa-fw fa-pause" },
  resume = { disabled = not paused, iconClass = "fa fa-fw fa-play" },
}
