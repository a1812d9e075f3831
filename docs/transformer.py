"""A network of your own: python -m kifumill.run --base_dir=run --net=docs/transformer.py:Net"""

import torch
from torch import Tensor, nn


class Net(nn.Module):
    """One token a point, and one more for the pass and the value."""

    def __init__(self, board_size: int, planes: int, width: int = 32, depth: int = 2) -> None:
        super().__init__()
        self.embed = nn.Conv2d(planes, width, 3, padding=1)
        self.places = nn.Parameter(0.1 * torch.randn(board_size**2 + 1, width))
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    width, 4, 2 * width, 0, "gelu", batch_first=True, norm_first=True
                )
                for _ in range(depth)
            )
        )
        self.heads = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        points = self.embed(planes).flatten(2).transpose(1, 2)
        tokens = torch.cat([points, points.mean(1, keepdim=True)], 1) + self.places
        outputs = self.heads(self.layers(tokens))
        return outputs[:, :, 0], outputs[:, -1, 1].tanh(), outputs[:, :-1, 1]
