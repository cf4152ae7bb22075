data "aws_service_principal" "this" {
  for_each = toset(["eks", "ec2"])

  service_name = each.key
}

data "aws_iam_policy_document" "trust" {
  for_each = data.aws_service_principal.this

  statement {
    actions = ["sts:AssumeRole", "sts:TagSession"]

    principals {
      type        = "Service"
      identifiers = [each.value.name]
    }
  }
}

data "aws_iam_policy_document" "base" {
  statement {
    sid       = "Read"
    actions   = ["s3:GetObject"]
    resources = ["arn:${data.aws_partition.current.partition}:s3:::${local.name}/&{aws:username}/*"]
  }

  statement {
    sid       = "Describe"
    actions   = ["ec2:Describe*"]
    resources = ["*"]
  }
}

data "aws_iam_policy_document" "merged" {
  source_policy_documents = [data.aws_iam_policy_document.base.json]

  statement {
    sid         = "Describe"
    effect      = "Deny"
    not_actions = ["ec2:DescribeSubnets", "ec2:DescribeVpcs"]
    resources   = ["*"]

    dynamic "condition" {
      for_each = { "aws:RequestedRegion" = ["eu-west-1"], "aws:PrincipalTag/Team" = ["platform", "storage"] }

      content {
        test     = "StringEquals"
        variable = condition.key
        values   = condition.value
      }
    }
  }
}

resource "aws_iam_role" "this" {
  for_each = data.aws_iam_policy_document.trust

  name               = "${local.name}-${each.key}"
  path               = "/cluster/"
  assume_role_policy = each.value.json
  tags               = { Account = data.aws_caller_identity.current.account_id, Suffix = data.aws_partition.current.dns_suffix }
}

resource "aws_iam_role_policy" "nodes" {
  name   = "nodes"
  role   = aws_iam_role.this["ec2"].name
  policy = data.aws_iam_policy_document.merged.json
}

resource "aws_iam_role_policy_attachment" "nodes" {
  for_each = toset(formatlist("AmazonEKS%sPolicy", ["WorkerNode", "_CNI_"]))

  role       = aws_iam_role.this["ec2"].name
  policy_arn = "arn:${data.aws_partition.current.partition}:iam::aws:policy/${each.value}"
}
