apiVersion: v2
name: rocewatch
description: Prometheus monitoring for RoCEv2 AI-training fabrics
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.19.0-0"
