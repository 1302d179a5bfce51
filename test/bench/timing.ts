export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]
}

/** The median milliseconds of each task. They take turns, so that a busy moment slows them all. */
export async function race(rounds: number, ...tasks: (() => unknown)[]) {
  const times = tasks.map(() => [] as number[])
  for (let round = -2; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      // So that no task pays for the garbage of the one before.
      Bun.gc(true)
      const start = performance.now()
      await task()
      if (round >= 0) times[index].push(performance.now() - start)
    }
  }
  return times.map(median)
}
