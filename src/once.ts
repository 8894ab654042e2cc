/** Calls `make` when the value is first needed, and never again. */
export function once<T>(make: () => T): () => T {
  let made: [T] | undefined;
  return () => {
    made ??= [make()];
    return made[0];
  };
}
