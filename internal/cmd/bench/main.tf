terraform {
  required_providers {
    hcloud = { source = "hetznercloud/hcloud" }
  }
}

variable "subnet_id" { type = string }
variable "type" { type = string }
variable "server_ids" { type = list(number) }

resource "hcloud_load_balancer" "api" {
  name               = "api"
  load_balancer_type = var.type
  location           = "fsn1"
}

resource "hcloud_load_balancer_network" "api" {
  load_balancer_id = hcloud_load_balancer.api.id
  subnet_id        = var.subnet_id
  ip               = "10.0.1.254"
}

resource "hcloud_load_balancer_service" "api" {
  load_balancer_id = hcloud_load_balancer.api.id
  protocol         = "tcp"
  listen_port      = 6443
  destination_port = 6443

  health_check {
    protocol = "http"
    port     = 6443
    interval = 5
    timeout  = 5
    retries  = 3

    http {
      path         = "/readyz"
      tls          = true
      status_codes = ["200", "401"]
    }
  }
}

resource "hcloud_load_balancer_target" "server" {
  count            = length(var.server_ids)
  load_balancer_id = hcloud_load_balancer.api.id
  type             = "server"
  server_id        = var.server_ids[count.index]
  use_private_ip   = true
  depends_on       = [hcloud_load_balancer_network.api]
}

resource "hcloud_load_balancer_target" "selector" {
  count            = length(var.server_ids) == 0 ? 1 : 0
  load_balancer_id = hcloud_load_balancer.api.id
  type             = "label_selector"
  label_selector   = "cluster=prod,role=control-plane"
  use_private_ip   = true
  depends_on       = [hcloud_load_balancer_network.api]
}
