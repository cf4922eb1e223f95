# The shape of a module that upgrades Talos, with terraform_data in place of the providers' resources.
variable "talos_version" { type = string }
variable "kubernetes_version" { type = string }
variable "talos_config_contract" { type = string }
variable "talos_secrets_contract" { type = string }
variable "kubernetes_config_contract" { type = string }
variable "enable_talos_upgrade" { type = bool }
variable "enable_kubernetes_upgrade" { type = bool }
variable "boot_image" { type = string }
variable "kubernetes_endpoint" { type = string }

locals {
  nodes    = { control-1 = "127.0.0.11", control-2 = "127.0.0.12", control-3 = "127.0.0.13", worker-1 = "127.0.0.21" }
  endpoint = var.kubernetes_endpoint
  bash     = ["bash", "-euo", "pipefail", "-c"]
}

resource "terraform_data" "secrets" {
  triggers_replace = var.talos_secrets_contract
  lifecycle { prevent_destroy = true }
}

resource "terraform_data" "vm" {
  triggers_replace = var.boot_image
}

resource "terraform_data" "config" {
  for_each = local.nodes
  input = sensitive(templatefile("${var.talos_config_contract}/${startswith(each.key, "worker") ? "worker" : "controlplane"}.yaml", {
    talos      = var.talos_version
    kubernetes = var.kubernetes_config_contract
  }))
}

resource "terraform_data" "upgrade_talos" {
  for_each   = { for name, address in local.nodes : name => address if var.enable_talos_upgrade }
  depends_on = [terraform_data.config]
  provisioner "local-exec" {
    interpreter = local.bash
    command     = <<-END
      talosctl -e 127.0.0.10 -n ${each.value} upgrade --image factory.example/lab:${var.talos_version}
      talosctl -e 127.0.0.10 -n 127.0.0.10 health
    END
  }
}

resource "terraform_data" "upgrade_kubernetes" {
  count      = var.enable_kubernetes_upgrade ? 1 : 0
  depends_on = [terraform_data.upgrade_talos]
  provisioner "local-exec" {
    interpreter = local.bash
    command     = <<-END
      talosctl -e ${local.endpoint} -n 127.0.0.11 upgrade-k8s --to ${var.kubernetes_version}
      talosctl -e ${local.endpoint} -n 127.0.0.11 health
    END
  }
}

check "kubernetes_config_contract_current" {
  assert {
    condition     = var.kubernetes_version == var.kubernetes_config_contract
    error_message = "The Kubernetes contract is behind."
  }
}
