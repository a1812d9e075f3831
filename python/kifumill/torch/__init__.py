"""PyTorch's side: datasets, the contract for a network, and feeding a GPU."""

from kifumill.torch.datasets import Records, Run
from kifumill.torch.evaluator import Evaluator
from kifumill.torch.model import Model, load
from kifumill.torch.resnet import ResNet

__all__ = ["Evaluator", "Model", "Records", "ResNet", "Run", "load"]
