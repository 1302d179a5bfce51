import type { Slot } from "../../pipeline/session"

/** The files that the latest reply has edited, once for each edit. */
export class EditedFiles implements Slot {
  files: string[] = []

  onStep(): void {
    this.files = []
  }
}
