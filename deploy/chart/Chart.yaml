apiVersion: v2
name: chandler
description: Operators for self-service databases and websites
type: application
version: 0.1.0
appVersion: 0.1.0
# ValidatingAdmissionPolicy is stable from 1.30.
kubeVersion: '>=1.30.0-0'
