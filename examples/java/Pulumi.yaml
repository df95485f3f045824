name: hcloudx-java
description: Two web servers in a NodeGroup, behind a load balancer in an existing subnet.
runtime: java
