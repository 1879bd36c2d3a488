/** Returns a number in [0, 1). */
export type Random = () => number;

/** SplitMix32: a Weyl sequence passed through an integer mixer. A `seed` gives the same sequence on every machine. */
export function createSeededRandom(seed: number): Random {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const firstRound = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const secondRound = Math.imul(firstRound ^ (firstRound >>> 15), 0x735a2d97);
    return ((secondRound ^ (secondRound >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Returns a copy of `items` in Fisher-Yates shuffled order. */
export function shuffleArray<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  for (let index = result.length - 1; index > 0; index--) {
    const swapIndex = Math.floor(random() * (index + 1));
    [result[index], result[swapIndex]] = [result[swapIndex], result[index]];
  }
  return result;
}
