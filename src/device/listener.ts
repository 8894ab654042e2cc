/** Tells of events to whoever last began to listen, if anyone does. */
export class Listener<Event extends unknown[]> {
  tell?: (...event: Event) => void;

  /** Gives `listen` the events of `work`, apart from those that a listener within it takes. */
  during<T>(listen: (...event: Event) => void, work: () => T): T {
    const outer = this.tell;
    this.tell = listen;
    try {
      return work();
    } finally {
      this.tell = outer;
    }
  }
}
