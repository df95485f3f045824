name: hcloudx-python
description: A Kubernetes API load balancer in a new private network.
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
