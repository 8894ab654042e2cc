// While one thread builds a join's small sides, the others would be idle. So they start to load the files that the query
// reads next.

import { bytesAhead, type Prefetched, type ScanRequest } from "../io/source.js";
import type { Plan, PlanNode, ScanNode } from "../plan/node.js";

/** The scans in the order in which they start. Those below a slice are left out, since they may read very little. */
function scansOf({ root, shared }: Plan): ScanNode[] {
  const found = new Set<ScanNode>();
  const visited = new Set<PlanNode>();
  const visit = (node: PlanNode): void => {
    if (visited.has(node) || node.kind === "slice") return;
    visited.add(node);
    if (node.kind === "scan") found.add(node);
    else if (node.kind === "reuse") visit(shared[node.shared]);
    const startsRight = node.kind === "asof" || (node.kind === "join" && node.build === "right");
    (startsRight ? node.inputs.toReversed() : node.inputs).forEach(visit);
  };
  visit(root);
  return [...found];
}

export class Prefetcher implements Disposable {
  /** The scans that have neither started nor been prefetched. */
  #waiting: ScanNode[] = [];
  readonly #begun = new Map<ScanNode, Prefetched>();
  /** What the scans have taken, of which their sources may not have used all. */
  readonly #taken: Prefetched[] = [];

  /** Until this is called, nothing is prefetched. It is for a plan whose rows are all wanted. */
  start(plan: Plan): void {
    this.#waiting = scansOf(plan);
  }

  /** For a scan that starts now. */
  take(node: ScanNode): Prefetched | undefined {
    const prefetched = this.#begun.get(node);
    this.#waiting = this.#waiting.filter((other) => other !== node);
    this.#begun.delete(node);
    if (prefetched) this.#taken.push(prefetched);
    return prefetched;
  }

  /** Prefetches the next scans, as far as there is room. The running scan's own loads must have been queued. */
  advance(requestFor: (node: ScanNode) => ScanRequest): void {
    let room = [...this.#begun.values()].reduce((left, { bytes }) => left - bytes, bytesAhead());
    while (room > 0 && this.#waiting.length > 0) {
      const node = this.#waiting.shift() as ScanNode;
      const prefetched = node.source.prefetch?.(requestFor(node), room);
      if (prefetched) this.#begun.set(node, prefetched);
      room -= prefetched?.bytes ?? 0;
    }
  }

  [Symbol.dispose](): void {
    for (const prefetched of [...this.#taken, ...this.#begun.values()]) prefetched[Symbol.dispose]();
  }
}
