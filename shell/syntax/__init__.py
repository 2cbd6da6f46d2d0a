"""From a command line to pipelines of words."""
