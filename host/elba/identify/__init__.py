"""Naming the gas and its concentration: features, training, drift and images."""

DEFAULT_BACKBONE = "resnet18.a1_in1k"
