apiVersion: v1
kind: Pod
metadata: {name: shell, namespace: web}
spec:
  containers:
    - name: shell
      image: registry.example.com/shell:1
      securityContext: {allowPrivilegeEscalation: true}
