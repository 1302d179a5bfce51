import { afterAll, describe, expect, test } from "bun:test"
import { allTargets, withPlugin, type Target } from "../builds"
import { inDialect } from "../dialect"
import { Player } from "./player"

interface Options<Item> {
  playsOn?: (target: Target, item: Item) => boolean
  /** Leaves all of the cases to `npm run test:full`. */
  isFull?: boolean
}

/**
 * A test for each case on each target. `npm test` plays each case on one target, which take turns,
 * and `npm run test:full` plays it on the others.
 */
export function eachCase<Item extends { set: string; id: string }>(
  items: Item[],
  check: (player: Player, item: Item) => Promise<void>,
  { playsOn = () => true, isFull = false }: Options<Item> = {},
) {
  const suite = (target: Target) => {
    const player = new Player(target)
    afterAll(() => player.close())
    for (const [index, item] of items.entries()) {
      if (!playsOn(target, item)) continue
      const able = allTargets.filter((each) => playsOn(each, item))
      const tag = isFull || target !== able[index % able.length] ? " [full]" : ""
      test(`${item.set}: ${item.id}${tag}`, async () => {
        const logged = player.log().length
        await check(player, inDialect(target, item))
        // Stock OpenCode gets some cases right too, so the log must show that toolmend was at work.
        expect(player.log()).toContain(" active ")
        expect(player.log().slice(logged)).not.toContain(" error ")
      })
    }
  }
  for (const target of [...allTargets, withPlugin.old]) describe(target.name, () => suite(target))
}
