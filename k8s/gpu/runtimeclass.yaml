# Only for nodes with the container toolkit and the device plug-in but no GPU operator, which makes this itself.
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: nvidia
handler: nvidia
