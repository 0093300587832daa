apiVersion: v2
name: chandler-root
description: The root Application of Argo CD, and the projects and Applications beneath it
type: application
version: 0.1.0
