package dev.corral.checker;

/**
 * A call that told the cache of a cell's new version.
 *
 * @param takenAt when Redis was known to have it; until then, when the call returned
 */
record Invalidation(
    int node, String call, int cell, long version, long startedAt, long returnedAt, long takenAt) {

  Invalidation taken(long moment) {
    return new Invalidation(node, call, cell, version, startedAt, returnedAt, moment);
  }

  static Invalidation newer(Invalidation a, Invalidation b) {
    return b.version > a.version ? b : a;
  }
}
