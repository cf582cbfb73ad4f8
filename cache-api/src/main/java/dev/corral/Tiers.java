package dev.corral;

/** Where a cache keeps its values. Without Redis they are in the process, whichever is chosen. */
public enum Tiers {
  /** In Redis, with a near copy in each process that reads them. */
  BOTH,
  /** In Redis alone, so that every node sees a change at once. */
  SHARED,
  /** In each process alone. Invalidations still travel; each node loads for itself. */
  NEAR
}
