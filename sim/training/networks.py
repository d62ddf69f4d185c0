"""The actor and the critic, and the actor as an ONNX model."""

from typing import Any

import torch
from onnx import TensorProto, helper, numpy_helper
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import nn

PRODUCER = "cheetah-sim train"
_WIDTH = 128  # of each of two hidden layers
_OPSET = 17
_IR_VERSION = 8  # of that opset, so that an older ONNX Runtime on a robot can load it


class _Hidden(nn.Module):
    """The hidden layers. The actor sees only the first `observed` numbers, and the critic all."""

    latent_dim_pi = latent_dim_vf = _WIDTH

    def __init__(self, observed: int, size: int) -> None:
        super().__init__()
        self._observed = observed
        self.actor = _layers(observed)
        self.critic = _layers(size)

    def forward(self, seen: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(seen), self.forward_critic(seen)

    def forward_actor(self, seen: torch.Tensor) -> torch.Tensor:
        return self.actor(seen[:, : self._observed])

    def forward_critic(self, seen: torch.Tensor) -> torch.Tensor:
        return self.critic(seen)


def _layers(inputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, _WIDTH), nn.ELU(), nn.Linear(_WIDTH, _WIDTH), nn.ELU())


class Networks(ActorCriticPolicy):
    """An actor that a robot can run, and a critic that also sees the truth."""

    def __init__(self, *arguments: Any, observed: int, **options: Any) -> None:
        self._observed = observed
        super().__init__(*arguments, **options)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = _Hidden(self._observed, self.features_dim)

    def actor_onnx(self) -> bytes:
        """Return the model from an observation, (1, size), to the mean action, (1, 12)."""
        layers = [*self.mlp_extractor.actor, self.action_net]
        names = ["observation", *(f"layer{i}" for i in range(1, len(layers))), "action"]
        nodes = []
        weights = []
        for layer, source, result in zip(layers, names, names[1:], strict=False):
            own = {f"{result}.{key}": value for key, value in layer.state_dict().items()}
            weights += [numpy_helper.from_array(value.numpy(), key) for key, value in own.items()]
            if isinstance(layer, nn.Linear):
                nodes.append(helper.make_node("Gemm", [source, *own], [result], transB=1))
            else:
                nodes.append(helper.make_node("Elu", [source], [result]))
        seen = helper.make_tensor_value_info(names[0], TensorProto.FLOAT, [1, self._observed])
        action = helper.make_tensor_value_info(names[-1], TensorProto.FLOAT, [1, 12])
        model = helper.make_model(
            helper.make_graph(nodes, "actor", [seen], [action], weights),
            producer_name=PRODUCER,
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid("", _OPSET)],
        )
        return model.SerializeToString()
