"""Materials, their mixes, and amounts kept by material."""

from collections.abc import Mapping
from typing import Any, Final, final

from librt.vecs import append, vec

ALIKE: Final = 1e-11


@final
class Mix:
    """Shares that add up to 1, by the number of the material. Never changed once made."""

    def __init__(self, shares: vec[float]) -> None:
        self.shares = shares
        self.by_name: dict[str, float] | None = None  # kept for the canvas

    def share(self, material: int) -> float:
        return self.shares[material] if material < len(self.shares) else 0.0

    def distance(self, other: "Mix") -> float:
        greatest = 0.0
        if other is not self:
            for material in range(max(len(self.shares), len(other.shares))):
                greatest = max(greatest, abs(self.share(material) - other.share(material)))
        return greatest

    def alike(self, other: "Mix") -> bool:
        return other is self or self.distance(other) < ALIKE


FIRST_MATERIAL: Final = Mix(vec[float]([1.0]))


@final
class Amounts:
    """A running sum by material."""

    def __init__(self) -> None:
        self.amounts = vec[float]()

    def put_back(self, vector: Any) -> None:
        self.amounts = vector

    def of(self, material: int) -> float:
        return self.amounts[material] if material < len(self.amounts) else 0.0

    def add(self, mix: Mix, amount: float) -> None:
        shares = mix.shares
        self._widen(len(shares))
        amounts = self.amounts
        for material in range(len(shares)):
            amounts[material] += shares[material] * amount

    def add_one(self, material: int, amount: float) -> None:
        self._widen(material + 1)
        self.amounts[material] += amount

    def add_all(self, other: "Amounts") -> None:
        for material in range(len(other.amounts)):
            self.add_one(material, other.amounts[material])

    def total(self) -> float:
        total = 0.0
        for amount in self.amounts:
            total += amount
        return total

    def mix(self, fallback: Mix) -> Mix:
        total = self.total()
        return Mix(vec[float]([amount / total for amount in self.amounts])) if total > 0.0 else fallback

    def _widen(self, size: int) -> None:
        while len(self.amounts) < size:
            self.amounts = append(self.amounts, 0.0)


@final
class Materials:
    """Numbers the materials as they turn up."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.numbers: dict[str, int] = {}

    def number(self, name: str) -> int:
        if name not in self.numbers:
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return self.numbers[name]

    def amounts(self, by_name: Mapping[str, float]) -> Amounts:
        amounts = Amounts()
        for name in sorted(by_name):
            amounts.add_one(self.number(name), by_name[name])
        return amounts

    def mix(self, proportions: Mapping[str, float]) -> Mix:
        return self.amounts(proportions).mix(FIRST_MATERIAL)

    def shares(self, mix: Mix) -> dict[str, float]:
        if mix is FIRST_MATERIAL:
            return self._named(mix.shares)
        if mix.by_name is None:
            mix.by_name = self._named(mix.shares)
        return mix.by_name

    def named(self, amounts: Amounts) -> dict[str, float]:
        return self._named(amounts.amounts)

    def _named(self, values: vec[float]) -> dict[str, float]:
        return {self.names[k]: values[k] for k in range(min(len(values), len(self.names))) if values[k] > 0.0}
