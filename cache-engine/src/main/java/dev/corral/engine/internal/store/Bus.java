package dev.corral.engine.internal.store;

import dev.corral.monitor.AuditReport;
import dev.corral.monitor.NodeStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Carries invalidations between nodes. Its futures complete on a thread that must not block. */
public interface Bus extends AutoCloseable {

  /** Hears what has changed. It must be quick, and run no users' code. */
  interface Listener {
    /** Another node invalidated the name, or this one delivered it late. */
    void invalidated(String name, boolean byOtherNode);

    /** Comes before {@link #invalidated} if the other node is of release 0.1.0. */
    default void invalidatedByFirstRelease(String name) {}

    /** An old invalidation has been made again, for what a Redis that lost data may have shown. */
    void repeated(String name);

    void leaseEnded(String name, LeaseEnd how);
  }

  /** Connects, waiting for the first attempt. */
  void start(Listener listener);

  /** The present session with the primary that holds the name. */
  Session session(String name);

  /** The present sessions, one for each primary. */
  List<Session> sessions();

  /** Evicts entries and tags. Completes once Redis or the backlog has them, and never fails. */
  CompletableFuture<Void> invalidate(List<String> names);

  /** True once all that the name's primary published before now has been heard in this session. */
  CompletableFuture<Boolean> catchUp(String name, Session session);

  /**
   * Leaves this node's line under the name for that long, or none if it is empty, and returns the
   * other nodes' lines. A line has no white space.
   */
  CompletableFuture<List<String>> exchange(String name, String own, long millis);

  /** Whether a node of release 0.1.0 listens on the name's primary. Never fails. */
  CompletableFuture<Boolean> reachesFirstRelease(String name);

  /** When a primary was last found to have lost its data on a live link, or zero. */
  long flushedAt();

  /** Whether an invalidation of this name has yet to be delivered. */
  boolean isPending(String name);

  /** How many invalidations under a cache's own tag have yet to be delivered. */
  long pending(String cacheTag);

  NodeStatus status(long nearBytes, long nearMemory);

  AuditReport audit(int maxKeys);

  @Override
  void close();
}
