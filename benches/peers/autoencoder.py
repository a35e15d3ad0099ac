"""Outcrop's three autoencoders in PyTorch, timed as benches/autoencoder.rs times them."""

import statistics
import time
from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

TILES, BATCH, ROUNDS = 512, 64, 5
WIDTHS = (3, 16, 32, 64, 128, 256)
LATENT, CORE, HIDDEN, SLOPE = 64, 2 * 2 * 256, 128, 0.2
SPHERE_WEIGHT, CRITIC_WEIGHT, STEEPNESS_WEIGHT = 10.0, 1.0, 10.0


class Autoencoder(nn.Module):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self.encoder, self.decoder = nn.Sequential(), nn.Sequential()
        for inputs, outputs in pairwise(WIDTHS):
            self.encoder.append(nn.BatchNorm2d(inputs, affine=False))
            self.encoder.append(nn.Conv2d(inputs, outputs, 3, padding=1))
            # The same function as activating first, on a quarter of the pixels.
            self.encoder.append(nn.MaxPool2d(2))
            self.encoder.append(nn.LeakyReLU(SLOPE, inplace=True))
        for inputs, outputs in pairwise(reversed(WIDTHS)):
            self.decoder.append(nn.BatchNorm2d(inputs, affine=False))
            self.decoder.append(nn.Upsample(scale_factor=2))
            self.decoder.append(nn.Conv2d(inputs, outputs, 3, padding=1))
            self.decoder.append(nn.LeakyReLU(SLOPE, inplace=True))
        del self.decoder[-1]
        self.to_code = nn.Linear(CORE, 2 * LATENT if kind == "vae" else LATENT)
        self.from_code = nn.Linear(LATENT, CORE)

    def encode(self, tiles: Tensor) -> Tensor:
        return self.to_code(self.encoder(tiles).permute(0, 2, 3, 1).flatten(1))

    def decode(self, embeddings: Tensor) -> Tensor:
        core = self.from_code(embeddings).view(-1, 2, 2, WIDTHS[-1])
        return self.decoder(core.permute(0, 3, 1, 2))


class Critic:
    def __init__(self) -> None:
        self.score = nn.Sequential(
            nn.Linear(LATENT, HIDDEN),
            nn.LeakyReLU(SLOPE),
            nn.Linear(HIDDEN, HIDDEN),
            nn.LeakyReLU(SLOPE),
            nn.Linear(HIDDEN, 1, bias=False),
        )
        self.optimiser = torch.optim.Adam(self.score.parameters(), betas=(0.5, 0.9))

    def learn(self, embeddings: Tensor) -> None:
        draws = torch.randn_like(embeddings)
        between = embeddings.lerp(draws, torch.rand(len(draws), 1)).requires_grad_()
        scores = self.score(between).sum()
        (slopes,) = torch.autograd.grad(scores, between, create_graph=True)
        steepness = (slopes.norm(dim=1) - 1).relu().square().mean()
        gap = self.score(draws).mean() - self.score(embeddings).mean()
        descend(self.optimiser, STEEPNESS_WEIGHT * steepness - gap)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def regularise(kind: str, code: Tensor, critic: Critic) -> tuple[Tensor, Tensor]:
    """The embeddings to decode, and the model's own term of the loss."""
    if kind == "vae":
        mean, log_variance = code.chunk(2, dim=1)
        terms = 0.5 * (mean.square() + log_variance.exp() - log_variance - 1)
        noise = (0.5 * log_variance).exp() * torch.randn_like(mean)
        return mean + noise, terms.sum(1).mean()
    if kind == "wae":
        critic.learn(code.detach())
        return code, -CRITIC_WEIGHT * critic.score(code).mean()
    return code, SPHERE_WEIGHT * (code.norm(dim=1) - 1).abs().mean()


def tiles_per_s(work: Callable[[Tensor], object], tiles: Tensor) -> float:
    rates = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        for batch in tiles.split(BATCH):
            work(batch)
        rates.append(len(tiles) / (time.perf_counter() - started))
    return statistics.median(rates)


def measure(kind: str, tiles: Tensor) -> None:
    model, critic = Autoencoder(kind), Critic()
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.Adam(model.parameters(), fused=True)

    def step(batch: Tensor) -> None:
        embeddings, penalty = regularise(kind, model.encode(batch), critic)
        error = nn.functional.mse_loss(model.decode(embeddings), batch, reduction="sum")
        descend(optimiser, error / len(batch) + penalty)

    training = tiles_per_s(step, tiles)
    model.eval()
    with torch.inference_mode():
        encoding = tiles_per_s(model.encode, tiles)
    print(f"pytorch {kind}: trains {training:.0f}, encodes {encoding:.0f} tiles/s")


if __name__ == "__main__":
    torch.manual_seed(0)
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
    random_tiles = torch.rand(TILES, 64, 64, 3).permute(0, 3, 1, 2)
    for name in ("vae", "wae", "sae"):
        measure(name, random_tiles)
