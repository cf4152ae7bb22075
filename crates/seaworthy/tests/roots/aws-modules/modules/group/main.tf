variable "name" {}

variable "cluster" {}

variable "role" {}

variable "subnet_ids" {}

variable "settings" {}

data "cloudinit_config" "this" {
  gzip          = false
  base64_encode = true
  boundary      = var.name == "batch" ? "//" : null

  part {
    content_type = "application/node.eks.aws"
    content = yamlencode({
      apiVersion = "node.eks.aws/v1alpha1"
      kind       = "NodeConfig"
      spec       = { cluster = { name = var.cluster }, kubelet = { config = { maxPods = 58 } } }
    })
  }

  dynamic "part" {
    for_each = var.settings.disks

    content {
      filename   = "disk-${part.key}.sh"
      merge_type = part.key == 0 ? "list(append)" : null
      content    = <<-SCRIPT
        #!/bin/sh
        %{if part.value.gib > 50~}
        mkfs.xfs ${part.value.device}
        %{endif~}
      SCRIPT
    }
  }
}

resource "aws_launch_template" "this" {
  name      = "${var.cluster}-${var.name}"
  user_data = data.cloudinit_config.this.rendered

  dynamic "block_device_mappings" {
    for_each = var.settings.disks

    content {
      device_name = block_device_mappings.value.device

      ebs {
        volume_size = block_device_mappings.value.gib
        encrypted   = true
      }
    }
  }
}

resource "aws_eks_node_group" "this" {
  cluster_name    = var.cluster
  node_group_name = var.name
  node_role_arn   = var.role
  subnet_ids      = var.subnet_ids
  instance_types  = var.settings.types

  launch_template {
    id      = aws_launch_template.this.id
    version = aws_launch_template.this.latest_version
  }

  scaling_config {
    min_size     = floor(var.settings.size / 3)
    desired_size = var.settings.size
    max_size     = ceil(var.settings.size * 1.3)
  }

  update_config {
    max_unavailable = 1
  }

  dynamic "taint" {
    for_each = var.settings.taints

    content {
      key    = taint.key
      value  = taint.value
      effect = upper(replace("no-schedule", "-", "_"))
    }
  }

  timeouts {
    create = "${var.settings.size * 10}m"
  }
}

output "user_data" {
  value = base64decode(aws_launch_template.this.user_data)
}
