"""The actor and the critic, and the actor as an ONNX model."""

from typing import Any

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import nn

from sim.training.mirror import Mirror

PRODUCER = "cheetah-sim train"
_WIDTH = 128  # of each of two hidden layers
_FIRST_GAIN = 0.01  # of the actor's last layer, so that its first actions are near zero
_OPSET = 17
_IR_VERSION = 8  # of that opset, so that an older ONNX Runtime on a robot can load it


class _Layers(nn.Module):
    """The actor sees only the observation, and the critic also the truths that follow it.

    The action is the mean of the network's own and of the mirror image of its action for the
    mirrored observation (Abdolhosseini and others, On Learning Symmetric Locomotion, 2019).
    So it cannot limp, and what it learns on one side holds for the other.
    """

    latent_dim_pi = 12
    latent_dim_vf = _WIDTH

    def __init__(self, mirrors: tuple[Mirror, Mirror], size: int) -> None:
        super().__init__()
        self.mirrors = [(torch.tensor(m.order), torch.tensor(m.signs).float()) for m in mirrors]
        self.observed = len(mirrors[0].order)
        self.actor = nn.Sequential(*_hidden(self.observed), nn.Linear(_WIDTH, 12))
        self.critic = nn.Sequential(*_hidden(size))

    def forward(self, seen: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(seen), self.forward_critic(seen)

    def forward_actor(self, seen: torch.Tensor) -> torch.Tensor:
        (order, signs), (joints, senses) = self.mirrors
        both = torch.cat([seen[:, : self.observed], signs * seen[:, order]])
        own, mirrored = self.actor(both).chunk(2)
        return (own + senses * mirrored[:, joints]) / 2

    def forward_critic(self, seen: torch.Tensor) -> torch.Tensor:
        return self.critic(seen)


def _hidden(inputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, _WIDTH), nn.ELU(), nn.Linear(_WIDTH, _WIDTH), nn.ELU()]


class Networks(ActorCriticPolicy):
    """Those layers, as the library's policy. `mirrors` are of the observation and the action."""

    def __init__(self, *arguments: Any, mirrors: tuple[Mirror, Mirror], **options: Any) -> None:
        self._mirrors = mirrors
        super().__init__(*arguments, **options)
        self.action_net = nn.Identity()
        nn.init.orthogonal_(self.mlp_extractor.actor[-1].weight, _FIRST_GAIN)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = _Layers(self._mirrors, self.features_dim)

    def actor_onnx(self) -> bytes:
        """Return the model from an observation, (1, size), to the mean action, (1, 12)."""
        nodes: list[NodeProto] = []
        constants = []

        def node(kind: str, *inputs: Any, **attributes: Any) -> str:
            """Add a node, whose inputs are other nodes' names or tensors. Return its name."""
            name = f"{kind}{len(nodes)}"
            names = [e if isinstance(e, str) else f"{name}.{i}" for i, e in enumerate(inputs)]
            for key, each in zip(names, inputs, strict=True):
                if not isinstance(each, str):
                    constants.append(numpy_helper.from_array(np.asarray(each.detach()), key))
            nodes.append(helper.make_node(kind, names, [name], **attributes))
            return name

        def actor(x: str) -> str:
            for layer in self.mlp_extractor.actor:
                is_linear = isinstance(layer, nn.Linear)
                x = node("Gemm", x, *layer.parameters(), transB=1) if is_linear else node("Elu", x)
            return x

        (order, signs), (joints, senses) = self.mlp_extractor.mirrors
        mirrored = actor(node("Mul", signs, node("Gather", "observation", order, axis=1)))
        back = node("Mul", senses, node("Gather", mirrored, joints, axis=1))
        mean = node("Mean", actor("observation"), back)
        nodes.append(helper.make_node("Identity", [mean], ["action"]))
        seen = helper.make_tensor_value_info("observation", TensorProto.FLOAT, [1, len(order)])
        action = helper.make_tensor_value_info("action", TensorProto.FLOAT, [1, 12])
        model = helper.make_model(
            helper.make_graph(nodes, "actor", [seen], [action], constants),
            producer_name=PRODUCER,
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid("", _OPSET)],
        )
        return model.SerializeToString()
