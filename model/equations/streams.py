"""Random numbers that depend on nothing but a seed and a key."""

import hashlib
import math
from typing import Final, final

M1: Final = 4294967087.0
M2: Final = 4294944443.0


@final
class Stream:
    """L'Ecuyer's generator MRG32k3a. Its products stay below 2**53, so doubles hold them exactly."""

    def __init__(self, seed: int, *key: object) -> None:
        digest = hashlib.sha256(ascii((seed, *key)).encode()).digest()
        state = [1.0 + int.from_bytes(digest[at : at + 4], "big") % (int(M2) - 1) for at in range(0, 24, 4)]
        self.a0: float = state[0]
        self.a1: float = state[1]
        self.a2: float = state[2]
        self.b0: float = state[3]
        self.b1: float = state[4]
        self.b2: float = state[5]

    def uniform(self) -> float:
        """The next number, above 0 and below 1."""
        a = _reduced(1403580.0 * self.a1 - 810728.0 * self.a0, M1)
        b = _reduced(527612.0 * self.b2 - 1370589.0 * self.b0, M2)
        self.a0, self.a1, self.a2 = self.a1, self.a2, a
        self.b0, self.b1, self.b2 = self.b1, self.b2, b
        return (a - b if a > b else a - b + M1) / (M1 + 1.0)

    def normal(self) -> float:
        """With mean 0 and deviation 1."""
        return math.sqrt(-2.0 * math.log(self.uniform())) * math.cos(2.0 * math.pi * self.uniform())

    def gamma(self, shape: float) -> float:
        """With scale 1, by the method of Marsaglia and Tsang."""
        if shape < 1.0:
            return self.gamma(shape + 1.0) * math.pow(self.uniform(), 1.0 / shape)
        d = shape - 1.0 / 3.0
        while True:
            x = self.normal()
            root = 1.0 + x / math.sqrt(9.0 * d)
            v = root * root * root
            if v > 0.0 and math.log(self.uniform()) <= 0.5 * x * x + d * (1.0 - v + math.log(v)):
                return d * v

    def beta(self, a: float, b: float) -> float:
        x, y = self.gamma(a), self.gamma(b)
        if x + y == 0.0:  # with tiny shapes, nearly all of the distribution lies at its ends
            return float(self.uniform() < a / (a + b))
        return x / (x + y)

    def binomial(self, trials: float, chance: float) -> float:
        """Many trials are halved at their median, so the work grows with their logarithm."""
        count = 0.0
        while trials > 16.0:
            rank = 1.0 + trials // 2.0
            median = self.beta(rank, trials + 1.0 - rank)
            if median >= chance:
                trials, chance = rank - 1.0, chance / median
            else:
                count, trials, chance = count + rank, trials - rank, (chance - median) / (1.0 - median)
        for _ in range(int(trials)):
            if self.uniform() < chance:
                count += 1.0
        return count

    def poisson(self, mean: float) -> float:
        """Counts arrivals, and leaps over most of them when there are many."""
        count = 0.0
        while mean > 16.0:
            leap = mean * 0.875 // 1.0
            taken = self.gamma(leap)
            if taken >= mean:
                return count + self.binomial(leap - 1.0, mean / taken)
            count, mean = count + leap, mean - taken
        while True:
            mean += math.log(self.uniform())
            if mean <= 0.0:
                return count
            count += 1.0


def _reduced(value: float, modulus: float) -> float:
    rest = value - float(int(value / modulus)) * modulus
    return rest + modulus if rest < 0.0 else rest
