"""Turn an exported 8-bit network back into one that can be trained further."""

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from scriptid.training.networks.rewriting import unfold_columns

KERNEL_SIZE = 0.1  # root mean square, about what training from nothing arrives at


@torch.no_grad()
def restore(network: nn.Module, exported: bytes, samples: np.ndarray) -> None:
    """Give `network` the weights of an ONNX file. `samples` is a batch of usual inputs.

    Export folds each batch normalisation into its convolution. The samples part them again.
    """
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    *hidden, (kernel, bias) = _convolutions(onnx.load_from_string(exported).graph)
    hidden[0] = unfold_columns(*hidden[0], layers[0].weight.shape[3], int(layers[0].padding[1]))
    layers[-1].load_state_dict({"weight": torch.tensor(kernel), "bias": torch.tensor(bias)})
    folded = {}
    for layer, norm, (kernel, bias) in zip(layers[:-1], norms, hidden, strict=True):
        gain = np.sqrt(np.square(kernel).mean(axis=(1, 2, 3))) / KERNEL_SIZE + 1e-12
        layer.weight.copy_(torch.tensor(kernel / gain[:, None, None, None]))
        folded[norm] = torch.tensor(gain), torch.tensor(bias)

    def unfold(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        (gain, bias), (variance, mean) = folded[norm], torch.var_mean(inputs[0], (0, 2, 3))
        state = {"weight": gain * (variance + norm.eps).sqrt(), "bias": bias + gain * mean}
        norm.load_state_dict(state | {"running_mean": mean, "running_var": variance}, strict=False)

    hooks = [norm.register_forward_pre_hook(unfold) for norm in norms]
    network.eval()(torch.from_numpy(samples))
    for hook in hooks:
        hook.remove()


@torch.no_grad()
def blend(network: nn.Module, other: nn.Module, share: float, samples: list[np.ndarray]) -> None:
    """Move `network`'s weights a share of the way to `other`'s, from which it was trained."""
    for own, others in zip(network.parameters(), other.parameters(), strict=True):
        own.lerp_(others, share)
    torch.optim.swa_utils.update_bn(map(torch.from_numpy, samples), network)


def _convolutions(graph: onnx.GraphProto) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return each convolution's kernel and bias, as floats."""
    stored = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in stored:
            steps, scale = stored[node.input[0]], stored[node.input[1]]  # their zero is 0
            stored[node.output[0]] = (steps.T * scale).T.astype(np.float32)
    return [(stored[n.input[1]], stored[n.input[2]]) for n in graph.node if n.op_type == "Conv"]
