apiVersion: web.example.com/v1alpha1
kind: Website
metadata:
  name: storefront
  annotations:
    # After the claim, whose Secret it needs.
    argocd.argoproj.io/sync-wave: '1'
spec:
  image: nginx:1.27-alpine
  replicas: 3
  databases:
    - name: orders
