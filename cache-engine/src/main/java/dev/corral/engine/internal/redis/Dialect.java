package dev.corral.engine.internal.redis;

import org.jspecify.annotations.Nullable;

/**
 * The forms of command that a primary takes, as {@link DialectProbe} found them. Keys, entries,
 * channels and messages are the same in all, so nodes need not agree on one.
 *
 * @param confined scripts keep to one slot and to its keys. A server that asks for this may be a
 *     proxy before shards, which run commands in no common order and fail over singly.
 * @param mergesReads one {@code MGET} may read any keys
 * @param mergesScripts one script may use any keys
 * @param slidesByScript it lacks {@code GETEX}
 * @param echoesByPing a {@code PING} on the subscription stands in for an echo, which a Cluster
 *     would carry over its bus to every node
 */
record Dialect(
    boolean confined,
    boolean mergesReads,
    boolean mergesScripts,
    boolean slidesByScript,
    boolean echoesByPing) {

  /** Scripts as they are written, and nothing merged. It stands until a probe has answered. */
  static final Dialect ORDINARY = new Dialect(false, false, false, false, false);

  static final Dialect CONFINED = new Dialect(true, false, false, false, false);

  static Dialect of(@Nullable PrimaryLink link) {
    return link == null ? ORDINARY : link.dialect();
  }

  Script.Wording wording(Script script) {
    return confined ? script.confined : script.ordinary;
  }
}
