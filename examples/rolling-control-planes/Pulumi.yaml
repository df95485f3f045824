name: hcloudx-rolling-control-planes
description: Three control planes that are replaced one at a time, each once the one before it is healthy.
runtime: nodejs
config:
  version:
    type: string
    description: What the servers install. Changing it replaces them.
  zone:
    type: string
    description: A zone in Hetzner DNS, such as example.com.
